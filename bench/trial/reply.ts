// The text in which a player writes a reply. player.md describes it.

import type { Reply } from "../../test/support/scripted-model.ts";

type Args = Record<string, unknown>;

const MARKER = /(?:^|\n)%%(?=(?:call|arg)\b)/;

function isContainer(value: unknown): value is Args {
  return typeof value === "object" && value !== null;
}

/** Sets a value at a path such as `edits.0.oldText`, making the arrays and objects on the way. */
function setArgument(target: Args, [key = "", ...rest]: string[], value: string): void {
  if (rest[0] === undefined) {
    target[key] = value;
    return;
  }
  target[key] ??= /^\d+$/.test(rest[0]) ? [] : {};
  const inner = target[key];
  if (!isContainer(inner)) throw new Error(`%%arg: ${key} already has a value`);
  setArgument(inner, rest, value);
}

function parseArguments(name: string, json: string): Args {
  try {
    return JSON.parse(json.trim() || "{}");
  } catch (cause) {
    throw new Error(`the arguments of ${name} are not JSON (${cause}); put long strings under %%arg`);
  }
}

export function parseReply(source: string): Reply {
  const [text = "", ...blocks] = source.replace(/\n$/, "").split(MARKER);
  const calls: { name: string; args: Args }[] = [];
  for (const block of blocks) {
    const [, name, json = ""] = block.match(/^call +([\w.-]+)\s*(\{.*)?$/s) ?? [];
    const [, path, value = ""] = block.match(/^arg +(\S+) *(?:\n(.*))?$/s) ?? [];
    const current = calls.at(-1);
    if (name) calls.push({ name, args: parseArguments(name, json) });
    else if (path && current) setArgument(current.args, path.split("."), value);
    else
      throw new Error(`cannot read "%%${block.split("\n")[0]}"; write "%%call tool {json}", then "%%arg name" alone`);
  }
  if (!text.trim() && calls.length === 0) throw new Error("the reply is empty");
  return { text: text.trim(), calls };
}

/** A reply as a player would have written it, for transcripts. */
export function formatReply({ text, calls = [] }: Reply): string {
  const lines = calls.flatMap(({ name, args }) => {
    if (typeof args === "string") return `%%call ${name} ${args}`;
    const isLong = ([, value]: [string, unknown]): boolean => typeof value === "string" && value.includes("\n");
    const entries = Object.entries(args);
    const short = Object.fromEntries(entries.filter((entry) => !isLong(entry)));
    const long = entries.filter(isLong).map(([key, value]) => `%%arg ${key}\n${value}`);
    return [`%%call ${name} ${JSON.stringify(short)}`, ...long];
  });
  return [text, ...lines].filter(Boolean).join("\n");
}
