// Replaces secrets with placeholders, and puts them back into the file that they came from.

import { UserError } from "../errors.ts";
import { isJsonObject, type JsonObject } from "../json-file.ts";
import { KnownSecrets, type SecretSources } from "./known-secrets.ts";
import { loadIdKey, PLACEHOLDER, placeholderRefusal, secretId } from "./placeholder.ts";
import type { Finding } from "./words.ts";

/** No secret, with its label, is shorter. */
const SHORTEST_TEXT = 6;

export interface SecretFile {
  realPath: string;
  text: string;
}

export class SecretMasker {
  readonly known: KnownSecrets;
  readonly #agentDir: string;
  #idKey: string | undefined;
  /** The secrets, by id, that each file held before a change. One edit may remove a line and the next put it back. */
  readonly #removable = new Map<string, Map<string, Set<string>>>();

  constructor(sources: SecretSources) {
    this.known = new KnownSecrets(sources);
    this.#agentDir = sources.agentDir;
  }

  /** `value` with the secrets masked in every string that it holds. What holds none is returned as it is. */
  readonly mask = <Value>(value: Value): Value => this.batch()(value);

  /** For what a program printed, which may have read any file of the project. */
  readonly maskOutput = (text: string): string => {
    this.known.learnProject();
    return this.mask(text);
  };

  /** `mask` for many values in a row. It learns the secrets once, and looks at a text that repeats once. */
  batch(): <Value>(value: Value) => Value {
    this.known.refresh();
    const texts = new Map<string, string>();
    const remembered = (text: string): string => texts.get(text) ?? texts.getOrInsert(text, this.#maskText(text));
    return <Value>(value: Value) => mapStrings(value, remembered, new Map()) as Value;
  }

  /** Masks text that was made from what the user typed, as a skill is, except for the secrets that they typed. */
  maskAround(text: string, typed: string): string {
    if (text === typed) return text;
    this.known.refresh();
    return this.#maskText(text, typed);
  }

  /** A quick look, for thousands of texts. Call `known.refresh` before the first. */
  holdsSecret(text: string): boolean {
    return this.known.find(text).length > 0;
  }

  maskFile({ realPath, text }: SecretFile): string {
    this.known.learnText(realPath, text);
    return this.mask(text);
  }

  /** A function that gives real values to the placeholders in text meant for `file`. It refuses those of other files. */
  restorerFor({ realPath, text }: SecretFile): (written: string) => string {
    const values = this.#removable.get(realPath) ?? new Map<string, Set<string>>();
    for (const { start, end } of this.#secretsOfFile({ realPath, text })) {
      const value = text.slice(start, end);
      values.getOrInsert(this.#idOf(value), new Set()).add(value);
    }
    if (values.size > 0) this.#removable.set(realPath, values);
    return (written) =>
      written.replace(PLACEHOLDER, (placeholder, id: string | undefined) => {
        // A document may quote a placeholder.
        if (text.includes(placeholder) && (id !== undefined || values.size === 0)) return placeholder;
        const [value, other] = values.get(id ?? "") ?? [];
        if (value === undefined) throw placeholderRefusal(placeholder);
        // Ids are short, so two of a file's thousands of secrets may share one.
        if (other !== undefined) {
          throw new UserError(`Nothing was done. ${placeholder} stands for two secrets here. Edit around those lines.`);
        }
        return value;
      });
  }

  /** A test for a match in `file` that the model cannot have meant, since a placeholder hides some or all of it. */
  hiddenIn(file: SecretFile): (match: { from: number; to: number }) => boolean {
    const secrets = this.#secretsOfFile(file);
    return ({ from, to }) =>
      secrets.some(({ start, end }) => {
        const isAround = from <= start && to >= end && to - from > end - start;
        return from < end && to > start && !isAround;
      });
  }

  #secretsOfFile({ realPath, text }: SecretFile): Finding[] {
    this.known.refresh();
    this.known.learnText(realPath, text);
    return this.#secretsIn(text);
  }

  #idOf(value: string): string {
    this.#idKey ??= loadIdKey(this.#agentDir);
    return secretId(value, this.#idKey);
  }

  #maskText(text: string, typed = ""): string {
    if (text.length < SHORTEST_TEXT) return text;
    let masked = "";
    let copied = 0;
    for (const { name, start, end } of this.#secretsIn(text)) {
      const value = text.slice(start, end);
      if (typed.includes(value)) continue;
      const id = this.#idOf(value);
      masked += `${text.slice(copied, start)}[secret:${name.replace(/[^\w.-]/g, "_").slice(0, 99)}:${id}]`;
      copied = end;
    }
    return masked + text.slice(copied);
  }

  /** In order, with those that overlap made one, and none in a placeholder: text may be masked more than once. */
  #secretsIn(text: string): Finding[] {
    const blanked = text.includes("[secret:") ? text.replace(PLACEHOLDER, ({ length }) => "\n".repeat(length)) : text;
    const merged: Finding[] = [];
    for (const finding of this.known.find(blanked).sort((a, b) => a.start - b.start)) {
      const last = merged.at(-1);
      if (last && finding.start < last.end) last.end = Math.max(last.end, finding.end);
      else merged.push(finding);
    }
    return merged;
  }
}

/** Throws if any string in `value` holds a placeholder. */
export function refusePlaceholders(value: unknown): void {
  const placeholder = JSON.stringify(value)?.match(PLACEHOLDER)?.[0];
  if (placeholder) throw placeholderRefusal(placeholder);
}

function mapStrings(item: unknown, change: (text: string) => string, seen: Map<unknown, unknown>): unknown {
  if (typeof item === "string") return change(item);
  if (!Array.isArray(item) && (!isJsonObject(item) || item.type === "image" || ArrayBuffer.isView(item))) return item;
  if (seen.has(item)) return seen.get(item);
  seen.set(item, item);
  let copy: object | undefined;
  for (const key of Object.keys(item)) {
    const child: unknown = (item as JsonObject)[key];
    if (typeof child === "number") continue;
    const changed = mapStrings(child, change, seen);
    if (Object.is(changed, child)) continue;
    copy ??= Array.isArray(item) ? [...item] : { ...item };
    Reflect.set(copy, key, changed);
  }
  if (copy) seen.set(item, copy);
  return copy ?? item;
}
