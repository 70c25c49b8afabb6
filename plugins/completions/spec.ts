// What can be typed, from the tables of options and subcommands, in the terms that a shell's completion needs.

import type { OptionSpec, Subcommand } from "atomic-agent/plugin";

export type Value = { kind: "none" | "text" | "file" | "directory" } | { kind: "choice"; choices: readonly string[] };

export interface Option {
  /** Without dashes. */
  long: string;
  short?: string;
  summary: string;
  value: Value;
  /** Whether the next word may be something other than its value. */
  optional: boolean;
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

export function completionSpecOf(
  options: Record<string, OptionSpec>,
  commands: Map<string, Subcommand>,
): CompletionSpec {
  return {
    options: Object.entries(options).map(([long, spec]) => {
      const { short, summary, optional = false } = spec;
      return { long, short, summary, optional, value: valueTakenBy(spec) };
    }),
    commands: [...commands].map(([name, { summary, verbs: words = [] }]) => ({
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
