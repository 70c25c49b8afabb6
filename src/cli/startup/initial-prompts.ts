// The prompts that the command line gives: piped input and `@file` arguments join the first message.

import { readFileSync, statSync } from "node:fs";
import { messageOf, UserError } from "../../platform/errors.ts";
import { resolvePath } from "../../platform/paths.ts";
import { readAtMost } from "../../platform/read-stream.ts";
import type { SecretMasker } from "../../platform/secrets/masker.ts";
import type { ImageContent } from "../../providers/messages.ts";
import type { AgentSession } from "../../runtime/agent/agent-session.ts";
import type { Settings } from "../../runtime/config/settings.ts";
import type { Inputs } from "../arguments.ts";

/** Far more text than any model's window takes. */
const MAX_INPUT_BYTES = 32 * 1024 ** 2;
const TOO_LARGE = "is over 32 MB. Name the file in your prompt instead, and the agent will search it.";

export interface InitialPrompt {
  text: string;
  images?: ImageContent[];
}

export async function initialPrompts(
  { files, messages }: Inputs,
  { settingsManager, secrets }: AgentSession,
  piped = "",
): Promise<InitialPrompt[]> {
  const attachments = await Promise.all(files.map((file) => attach(file, settingsManager.values, secrets)));
  const [first = "", ...later] = messages;
  const material = [piped && secrets.mask(piped.trimEnd()), ...attachments.map(({ text }) => text)];
  // A command, a skill or a template is known by its place at the start.
  const text = (first.startsWith("/") ? [first, ...material] : [...material, first])
    .filter((part) => part.trim())
    .join("\n\n");
  const images = attachments.flatMap((attachment) => attachment.images ?? []);
  return [{ text, images }, ...later.map((message) => ({ text: message }))].filter((prompt) => prompt.text.trim());
}

export async function readPipedInput(): Promise<string> {
  const bytes = await readAtMost(Bun.stdin.stream(), MAX_INPUT_BYTES);
  if (!bytes) throw new UserError(`The piped input ${TOO_LARGE}`);
  return new TextDecoder().decode(bytes);
}

async function attach(file: string, settings: Settings, secrets: SecretMasker): Promise<InitialPrompt> {
  const path = resolvePath(file, process.cwd());
  const bytes = readAttachment(file, path);
  const quoted = (text: string): string =>
    `<file name=${JSON.stringify(path)}>\n${secrets.maskFile({ realPath: path, text }).trimEnd()}\n</file>`;

  const { prepareImage, sniffImageType } = await import("../../tools/images.ts");
  const { documentToText, documentTypeOf } = await import("../../tools/documents/document-text.ts");
  const documentType = documentTypeOf(path);
  if (documentType) return { text: quoted(await documentToText(bytes, documentType, file)) };
  if (sniffImageType(bytes)) {
    const { image } = await prepareImage(bytes, settings.images).catch((error) => {
      throw new UserError(`@${file}: ${messageOf(error)}`);
    });
    return { text: quoted("(attached as an image)"), images: [image] };
  }
  const text = new TextDecoder().decode(bytes);
  if (text.includes("\0")) {
    throw new UserError(`@${file} is not UTF-8 text, an image or a document. Convert it, or name it in your prompt.`);
  }
  return { text: quoted(text) };
}

function readAttachment(file: string, path: string): Uint8Array {
  const status = statSync(path, { throwIfNoEntry: false });
  if (!status) throw new UserError(`@${file}: there is no file at ${path}. Check the path.`);
  if (status.isDirectory()) throw new UserError(`@${file} is a folder. Name files in it, or name it in your prompt.`);
  if (status.size > MAX_INPUT_BYTES) throw new UserError(`@${file} ${TOO_LARGE}`);
  return readFileSync(path);
}
