// The prompts that the command line gives: piped input and `@file` arguments join the first message.

import { statSync } from "node:fs";
import { messageOf, UserError } from "../../platform/errors.ts";
import { resolvePath } from "../../platform/paths.ts";
import { readAtMost } from "../../platform/read-stream.ts";
import type { ImageContent } from "../../providers/messages.ts";
import type { AgentSession } from "../../runtime/agent/agent-session.ts";
import type { Inputs } from "../arguments.ts";
import { tellUser } from "../process.ts";

/** Far more text than any model's window takes. */
const MAX_INPUT_BYTES = 32 * 1024 ** 2;
const STDIN_REMINDER_MS = 5_000;

interface InitialPrompt {
  text: string;
  images?: ImageContent[];
}

export async function initialPrompts(inputs: Inputs, session: AgentSession, piped = ""): Promise<InitialPrompt[]> {
  const attachments = await Promise.all(inputs.files.map((file) => attach(file, session)));
  const [first = "", ...later] = inputs.messages;
  const material = [piped && session.secrets.maskOutput(piped.trimEnd()), ...attachments.map(({ text }) => text)];
  // A command, a skill or a template is known by its place at the start.
  const text = (first.startsWith("/") ? [first, ...material] : [...material, first])
    .filter((part) => part.trim())
    .join("\n\n");
  const images = attachments.flatMap((attachment) => attachment.images ?? []);
  return [{ text, images }, ...later.map((message) => ({ text: message }))].filter((prompt) => prompt.text.trim());
}

export async function readPipedInput(): Promise<string> {
  const remind = (): void => tellUser("Waiting for the piped input to end. If there is none, add </dev/null.");
  const reminder = setTimeout(remind, STDIN_REMINDER_MS);
  return new TextDecoder().decode(await read(Bun.stdin, "The piped input").finally(() => clearTimeout(reminder)));
}

async function read(file: Bun.BunFile, name: string): Promise<Uint8Array> {
  const bytes = await readAtMost(file.stream(), MAX_INPUT_BYTES);
  if (bytes) return bytes;
  throw new UserError(`${name} is over 32 MB. Name the file in your prompt instead, and the agent will search it.`);
}

async function attach(file: string, { settingsManager, secrets }: AgentSession): Promise<InitialPrompt> {
  const path = resolvePath(file, process.cwd());
  const status = statSync(path, { throwIfNoEntry: false });
  if (!status) throw new UserError(`@${file}: there is no file at ${path}. Check the path.`);
  if (status.isDirectory()) throw new UserError(`@${file} is a folder. Name files in it, or name it in your prompt.`);
  const bytes = await read(Bun.file(path), `@${file}`);
  const quoted = (text: string): string =>
    `<file name=${JSON.stringify(path)}>\n${secrets.maskFile({ realPath: path, text }).trimEnd()}\n</file>`;

  const { prepareImage, sniffImageType } = await import("../../tools/images.ts");
  const { documentToText, documentTypeOf } = await import("../../tools/documents/document-text.ts");
  const documentType = documentTypeOf(path);
  if (documentType) return { text: quoted(await documentToText(bytes, documentType, file)) };
  if (sniffImageType(bytes)) {
    const { image } = await prepareImage(bytes, settingsManager.values.images).catch((error) => {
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
