import { tryOr, UserError } from "../../../platform/errors.ts";
import { isJsonObject, type JsonObject } from "../../../platform/json-file.ts";

export interface Frontmatter {
  frontmatter: JsonObject;
  body: string;
}

const OPENING = /^\s*---[^\S\n]*\n/;
const CLOSING = /^---[^\S\n]*$/m;
/** The start of a field. What looks like one inside an example, such as `user: "hi"`, is text. */
const FIELD = /<example>[\s\S]*?<\/example>|^(?=[\w-]+ *:(?!\/\/))/gm;
const INDENTED_FIELD = /<example>[\s\S]*?<\/example>|^(?= +[\w-]+: )/gm;

/** Splits a Markdown file into its YAML header, which may be absent, and its text. */
export function parseFrontmatter(markdown: string): Frontmatter {
  const text = markdown.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const opening = OPENING.exec(text);
  if (!opening) return { frontmatter: {}, body: text.trim() };
  const rest = text.slice(opening[0].length);
  const closing = CLOSING.exec(rest);
  if (!closing) throw new UserError("Its front matter is not closed. Add a line of --- after it.");
  const fields = parseYaml(rest.slice(0, closing.index).replace(/[\t\p{Zs}]/gu, " "));
  return { frontmatter: fields, body: rest.slice(closing.index + closing[0].length).trim() };
}

/** People write `description: Use when: x`, `hint: [a] [b]` and text that runs on over lines. YAML forbids these. */
function parseYaml(yaml: string): JsonObject {
  return tryYaml(yaml) ?? Object.assign({}, ...splitAt(yaml, FIELD).map(parseField));
}

function parseField(text: string): JsonObject {
  const parsed = tryYaml(text);
  if (parsed || !/^ *[^\s#]/m.test(text)) return parsed ?? {};
  const [first = "", ...misindented] = splitAt(text, INDENTED_FIELD);
  const [, key, value] = /^([\w-]+) *:\s*(?:[|>][+-]?\s)?(\S.*)/s.exec(first) ?? [];
  if (!key || !value) {
    throw new UserError(`Its front matter is not valid YAML at "${text.trim().split("\n", 1)}". Write key: value.`);
  }
  return Object.assign({ [key]: value.trim() }, ...misindented.map((field) => parseField(field.trimStart())));
}

function splitAt(text: string, field: RegExp): string[] {
  const starts = [0, ...text.matchAll(field).flatMap((match) => (match[0] || !match.index ? [] : [match.index]))];
  return starts.map((start, index) => text.slice(start, starts[index + 1]));
}

function tryYaml(text: string): JsonObject | undefined {
  const parsed = tryOr(() => Bun.YAML.parse(text));
  return isJsonObject(parsed) ? parsed : undefined;
}

/** A field as text, whatever the letter case of its key. */
export function textField(frontmatter: JsonObject, key: string): string | undefined {
  const value = Object.entries(frontmatter).find(([name]) => name.toLowerCase() === key)?.[1];
  // An unquoted `[file]` is a list to YAML, but a hint to its author.
  if (Array.isArray(value)) return `[${value.join(", ")}]`;
  return value === null || value === undefined || isJsonObject(value) ? undefined : String(value).trim() || undefined;
}
