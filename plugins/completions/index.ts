// `atomic completions`. It has no part in a session.

import type { Contributions } from "atomic-agent/plugin";

export const contributes: Contributions = {
  subcommands: {
    completions: {
      usage: "<shell>",
      summary: "Print the completion script for bash, zsh or fish",
      verbs: ["bash", "zsh", "fish"],
      run: async (args, ctx) => (await import("./cli.ts")).printCompletions(args, ctx),
    },
  },
};

export default function completions(): void {}
