import { UserError } from "../../../platform/errors.ts";
import { statusOf } from "../../../platform/paths.ts";
import { readTextFile } from "../../../platform/text-file.ts";

/** About 250,000 tokens, which is more than most models can take in all. */
const LARGEST_BYTES = 1024 * 1024;

/** A file whose text is meant for the model; undefined if there is no such file. */
export function readPromptFile(path: string): string | undefined {
  const status = statusOf(path);
  if (!status?.isFile()) return undefined;
  if (status.size > LARGEST_BYTES)
    throw new UserError(`${path} is larger than 1 MiB, the limit for a prompt. Shorten it.`);
  return readTextFile(path);
}
