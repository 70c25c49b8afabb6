// The words that name a subcommand when they come first. Each is loaded only when it is run.

import type { CommandHost } from "../sdk/command-host.ts";

export interface Subcommand {
  usage: string;
  summary: string;
  /** The words that may come next, for shell completion. */
  verbs?: readonly string[];
  load(): Promise<{ run(args: string[], host: CommandHost): Promise<number> }>;
}

const REMOVE = { usage: "<source> [-l]", verbs: ["-l", "--approve"], load: () => import("./commands/remove.ts") };

export const SUBCOMMANDS = new Map<string, Subcommand>(
  Object.entries({
    install: {
      usage: "<source> [-l]",
      summary: "Install a package from npm, git or a folder",
      verbs: ["-l", "--approve"],
      load: () => import("./commands/install.ts"),
    },
    remove: { ...REMOVE, summary: "Remove a package" },
    uninstall: { ...REMOVE, summary: "The same as remove" },
    list: {
      usage: "",
      summary: "List the packages",
      load: () => import("./commands/list.ts"),
    },
    update: {
      usage: "[source]",
      summary: "Update atomic, packages or the model lists",
      verbs: ["self", "--all", "--extensions", "--extension", "--models", "--self", "--force"],
      load: () => import("./commands/update.ts"),
    },
    config: {
      usage: "[-l]",
      summary: "Turn extensions, skills, prompts and themes on or off",
      verbs: ["-l", "--approve"],
      load: () => import("./commands/config.ts"),
    },
    auth: {
      usage: "<verb>",
      summary: "Check or print a provider's credential",
      verbs: ["check", "print-api-key", "print-bearer-token"],
      load: () => import("./commands/auth.ts"),
    },
    mcp: {
      usage: "<verb>",
      summary: "Add, list or log in to MCP servers",
      verbs: ["add", "remove", "list", "login", "logout"],
      load: () => import("../../plugins/mcp/cli.ts"),
    },
    workflow: {
      usage: "<verb>",
      summary: "Run and manage durable workflows",
      verbs: ["list", "inputs", "run", "status", "resume", "answer", "pause", "quit"],
      load: () => import("../../plugins/workflows/cli.ts"),
    },
    worker: {
      usage: "start --db <url>",
      summary: "Work for a pool of workflow runners",
      verbs: ["start"],
      load: () => import("../../plugins/workflows/worker-cli.ts"),
    },
    doctor: {
      usage: "",
      summary: "Show what is set up, and what is wrong",
      load: () => import("./commands/doctor.ts"),
    },
    types: {
      usage: "[folder]",
      summary: "Give your editor the types of the extension API",
      load: () => import("./commands/types.ts"),
    },
    completions: {
      usage: "<shell>",
      summary: "Print the completion script for bash, zsh or fish",
      verbs: ["bash", "zsh", "fish"],
      load: async () => {
        const { printCompletions } = await import("./commands/completions.ts");
        return { run: (args): Promise<number> => printCompletions(args, SUBCOMMANDS) };
      },
    },
  } satisfies Record<string, Subcommand>),
);
