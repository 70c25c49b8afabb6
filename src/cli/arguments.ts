// Written by hand because of two things that no option library has: `-nbt` is one option, not three,
// and an unknown `--flag` may belong to an extension, so it can be judged only after they have loaded.

import { UserError } from "../platform/errors.ts";
import type { OptionSpec } from "../runtime/extensions/api/contributions.ts";
import { OPTIONS, type Options } from "./options.ts";

/** A word of the command line that is not one of our options. */
type Word = { kind: "text"; text: string } | { kind: "flag"; name: string; inline?: string } | { kind: "end" };

export interface Arguments {
  options: Options;
  words: Word[];
}

export interface Inputs {
  /** The values of extensions' flags. */
  flags: Map<string, string | boolean>;
  messages: string[];
  /** The `@file` arguments, without the `@`. */
  files: string[];
}

type Flag = { name: string; type: "boolean" | "string" };

const SPECS = new Map<string, OptionSpec>(Object.entries(OPTIONS));
const OPTION_LIKE = /^--?[a-z][\w-]*(=|$)/i;
const SEE_HELP = "See atomic --help.";

const EXCLUSIVE: (keyof Options)[][] = [
  ["continue", "resume", "session", "session-id", "import"],
  ["continue", "resume", "session", "fork", "import"],
  ["approve", "no-approve"],
];

export function parseArguments(argv: readonly string[]): Arguments {
  const values: Record<string, unknown> = {};
  const words: Word[] = [];
  const rest = [...argv];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === "--") {
      words.push({ kind: "end" }, ...rest.splice(0).map((text): Word => ({ kind: "text", text })));
    } else if (!OPTION_LIKE.test(word)) {
      words.push({ kind: "text", text: word });
    } else {
      const { name, inline } = splitOption(word);
      const spec = SPECS.get(name);
      if (!spec) words.push({ kind: "flag", name, inline });
      else if (spec.repeatable) values[name] = [values[name] ?? [], takeValue(name, spec, inline, rest)].flat();
      else values[name] = takeValue(name, spec, inline, rest);
    }
  }
  for (const group of EXCLUSIVE) {
    const [first, second] = group.filter((name) => name in values);
    if (second) throw new UserError(`--${first} and --${second} cannot be used together. Choose one.`);
  }
  const options = values as Options;
  if (options.name?.trim() === "") throw new UserError("--name cannot be blank. Give a name, or leave it out.");
  return { options, words };
}

function splitOption(word: string): { name: string; inline: string | undefined } {
  const [spelling = "", inline] = word.split(/=(.*)/s);
  if (spelling.startsWith("--")) return { name: spelling.slice(2), inline };
  const name = SPECS.keys().find((candidate) => `-${SPECS.get(candidate)?.short}` === spelling);
  if (!name)
    throw new UserError(`Unknown option ${spelling}. Put -- before a prompt that starts with a dash. ${SEE_HELP}`);
  return { name, inline };
}

function takeValue(name: string, spec: OptionSpec, inline: string | undefined, rest: string[]): string | true {
  if (spec.value === undefined) {
    if (inline !== undefined) throw new UserError(`--${name} takes no value. ${SEE_HELP}`);
    return true;
  }
  const value = inline ?? (isOurOption(rest[0]) ? undefined : rest.shift());
  if (value === undefined) {
    if (spec.optional) return "";
    throw new UserError(`--${name} needs a value: --${name} <${spec.value}>. ${SEE_HELP}`);
  }
  if (!spec.choices) return value;
  if (spec.choices.includes(value.toLowerCase())) return value.toLowerCase();
  throw new UserError(`--${name} cannot be "${value}". Use one of: ${spec.choices.join(", ")}.`);
}

/** `--model -p` lacks its value, but `--tools -bash` does not. */
function isOurOption(word: string | undefined): boolean {
  return word === "--" || SPECS.entries().some(([name, { short }]) => word === `--${name}` || word === `-${short}`);
}

/** Sorts the remaining words, now that the extensions' flags are known. If lenient, an unknown one is a switch. */
export function resolveInputs(words: readonly Word[], known: readonly Flag[] = [], isLenient = false): Inputs {
  const inputs: Inputs = { flags: new Map(), messages: [], files: [] };
  const rest = [...words];
  for (let word = rest.shift(); word; word = rest.shift()) {
    if (word.kind === "flag") {
      const { name, inline } = word;
      const flag = known.find((each) => each.name === name);
      if (!flag && !isLenient) throw new UserError(`Unknown option --${name}. ${SEE_HELP}`);
      inputs.flags.set(name, flag?.type === "string" ? (inline ?? valueAfter(name, rest.shift())) : inline !== "false");
    } else if (word.kind === "text") {
      if (/^@./.test(word.text)) inputs.files.push(word.text.slice(1));
      else inputs.messages.push(word.text);
    }
  }
  return inputs;
}

function valueAfter(name: string, next: Word | undefined): string {
  if (next?.kind !== "text") throw new UserError(`--${name} needs a value.`);
  return next.text;
}
