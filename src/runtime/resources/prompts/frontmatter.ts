import { messageOf, UserError } from "../../../platform/errors.ts";
import { isJsonObject, type JsonObject } from "../../../platform/json-file.ts";

export interface Frontmatter {
  frontmatter: JsonObject;
  body: string;
}

const OPENING = /^\s*---[ \t]*\n/;
const CLOSING = /^---[ \t]*$/m;
/** A top-level `key: value` whose value is neither quoted nor a block. */
const PLAIN_FIELD = /^([\w-]+):[ \t]+([^\s"'|>].*)$/gm;

/** Splits a Markdown file into its YAML header, which may be absent, and its text. */
export function parseFrontmatter(markdown: string): Frontmatter {
  const text = markdown.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const opening = OPENING.exec(text);
  if (!opening) return { frontmatter: {}, body: text.trim() };
  const rest = text.slice(opening[0].length);
  const closing = CLOSING.exec(rest);
  if (!closing) throw new UserError("Its front matter never ends. Add a line of --- after it.");
  const fields = parseYaml(rest.slice(0, closing.index)) ?? {};
  if (!isJsonObject(fields)) throw new UserError("Its front matter must be lines of key: value.");
  return { frontmatter: fields, body: rest.slice(closing.index + closing[0].length).trim() };
}

/** People write `description: Use when: x` and `argument-hint: [a] [b]`, which YAML forbids but which can mean one thing only. */
function parseYaml(yaml: string): unknown {
  try {
    return Bun.YAML.parse(yaml);
  } catch (error) {
    const quoted = yaml.replace(PLAIN_FIELD, (line, key: string, value: string) =>
      isYaml(line) ? line : `${key}: ${JSON.stringify(value.trim())}`,
    );
    if (isYaml(quoted)) return Bun.YAML.parse(quoted);
    throw new UserError(`Its front matter is not valid YAML (${messageOf(error)}). Correct it, or quote the value.`);
  }
}

function isYaml(text: string): boolean {
  try {
    Bun.YAML.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** A field as text, whatever the letter case of its key. */
export function textField(frontmatter: JsonObject, key: string): string | undefined {
  const value = Object.entries(frontmatter).find(([name]) => name.toLowerCase() === key)?.[1];
  // An unquoted `[file]` is a list to YAML, but a hint to its author.
  if (Array.isArray(value)) return `[${value.join(", ")}]`;
  return value === null || value === undefined || isJsonObject(value) ? undefined : String(value).trim() || undefined;
}
