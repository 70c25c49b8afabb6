import { readFileSync, type Stats, statSync } from "node:fs";
import { UserError } from "../../platform/errors.ts";
import { formatSize } from "../output/truncate.ts";
import { decodeText } from "../text/encoding.ts";
import { plainView, type TextView } from "../text/text-view.ts";
import { fileError } from "./file-errors.ts";
import { realPathOf } from "./file-path.ts";

/** A larger file is read in a stream, gets no tag and cannot be edited. */
export const MAX_EDITABLE_BYTES = 32 * 1024 ** 2;

export interface EditableFile extends TextView {
  name: string;
  realPath: string;
  bytes: Uint8Array;
}

export function isNotebookName(name: string): boolean {
  return /\.ipynb$/i.test(name);
}

/** Undefined for a binary file. */
export async function viewOf(bytes: Uint8Array, name: string): Promise<TextView | undefined> {
  const decoded = decodeText(bytes);
  if (!decoded) return undefined;
  const plain = plainView(decoded, name);
  if (!isNotebookName(name)) return plain;
  return (await import("../notebook/notebook-view.ts")).notebookView(plain, name) ?? plain;
}

export async function openEditable(path: string, name: string): Promise<EditableFile> {
  const bytes = readWholeFile(path, name, MAX_EDITABLE_BYTES);
  const view = await viewOf(bytes, name);
  if (!view) {
    throw new UserError(`${name} is a binary file, not text. Use a program that knows its format.`);
  }
  return { ...view, name, realPath: realPathOf(path), bytes };
}

export function statusOf(path: string, name: string): Stats {
  try {
    return statSync(path);
  } catch (error) {
    throw fileError("read", name, error);
  }
}

export function readWholeFile(path: string, name: string, maxBytes: number, status = statusOf(path, name)): Buffer {
  if (status.isDirectory()) throw new UserError(`${name} is a directory. Name a file.`);
  if (!status.isFile()) {
    throw new UserError(`${name} is a pipe, socket or device, which may never end. Use bash, with a timeout.`);
  }
  if (status.size > maxBytes) {
    throw new UserError(
      `${name} is ${formatSize(status.size)}, over the limit of ${formatSize(maxBytes)}. Use bash for it.`,
    );
  }
  try {
    return readFileSync(path);
  } catch (error) {
    throw fileError("read", name, error);
  }
}
