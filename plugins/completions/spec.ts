// What can be typed, from the tables of options and subcommands, in the terms that a shell's completion needs.

import type { OptionSpec, SubcommandContext } from "atomic-agent/plugin";

type CommandLine = Awaited<ReturnType<SubcommandContext["commandLine"]>>;
export type Value = { kind: "none" | "text" | "file" | "directory" } | { kind: "choice"; choices: readonly string[] };

export interface Option extends Omit<OptionSpec, "value"> {
  /** Without dashes. */
  long: string;
  value: Value;
}

export interface Command {
  name: string;
  summary: string;
  verbs: readonly string[];
  flags: readonly string[];
}

export interface CompletionSpec {
  options: Option[];
  commands: Command[];
}

export function completionSpecOf({ options, subcommands }: CommandLine): CompletionSpec {
  return {
    options: Object.entries(options).map(([long, spec]) => ({ ...spec, long, value: valueTakenBy(spec) })),
    commands: [...subcommands].map(([name, { summary, verbs: words = [] }]) => ({
      name,
      summary,
      verbs: words.filter((word) => !word.startsWith("-")),
      flags: [...words.filter((word) => word.startsWith("-")), "--help"],
    })),
  };
}

function valueTakenBy({ value, choices }: OptionSpec): Value {
  if (value === undefined) return { kind: "none" };
  if (choices) return { kind: "choice", choices };
  if (value === "dir") return { kind: "directory" };
  return { kind: /\b(file|path|source)\b/.test(value) ? "file" : "text" };
}

export function spellingsOf({ long, short }: Option): string[] {
  return short ? [`--${long}`, `-${short}`] : [`--${long}`];
}

/** One word for bash, zsh or fish. Backslashes go outside the quotes, since fish alone reads them inside. */
export function quote(text: string): string {
  return `'${text.replace(/['\\]/g, "'\\$&'")}'`;
}
