// The words that name a subcommand when they come first. Each is loaded only when it is run.

import { SUBCOMMAND_NAME, type Subcommand } from "../runtime/extensions/api/contributions.ts";

function lazy(load: () => Promise<Pick<Subcommand, "run">>): Subcommand["run"] {
  return async (args, ctx) => (await load()).run(args, ctx);
}

const REMOVE = { usage: "<source> [-l]", verbs: ["-l", "--approve"], run: lazy(() => import("./commands/remove.ts")) };

const SUBCOMMANDS: ReadonlyMap<string, Subcommand> = new Map<string, Subcommand>(
  Object.entries({
    install: {
      usage: "<source> [-l]",
      summary: "Install a package from npm, git or a folder",
      verbs: ["-l", "--approve"],
      run: lazy(() => import("./commands/install.ts")),
    },
    remove: { ...REMOVE, summary: "Remove a package" },
    uninstall: { ...REMOVE, summary: "The same as remove" },
    list: {
      summary: "List installed packages",
      run: lazy(() => import("./commands/list.ts")),
    },
    update: {
      usage: "[source]",
      summary: "Update atomic, packages or the model lists",
      verbs: ["self", "--all", "--extensions", "--extension", "--models", "--self", "--force"],
      run: lazy(() => import("./commands/update.ts")),
    },
    config: {
      usage: "[-l]",
      summary: "Turn extensions, skills, prompts and themes on or off",
      verbs: ["-l", "--approve"],
      run: lazy(() => import("./commands/config.ts")),
    },
    auth: {
      usage: "<verb>",
      summary: "Check or print a provider's credential",
      verbs: ["check", "print-api-key", "print-bearer-token"],
      run: lazy(() => import("./commands/auth.ts")),
    },
    doctor: {
      usage: "[--live]",
      summary: "Check your setup. --live also tests the model",
      verbs: ["--live"],
      run: lazy(() => import("./commands/doctor.ts")),
    },
    types: {
      usage: "[folder]",
      summary: "Write the extension API's types for your editor",
      run: lazy(() => import("./commands/types.ts")),
    },
  } satisfies Record<string, Subcommand>),
);

/** Undefined means that the command line is a prompt. */
export async function findSubcommand(name: string, words: readonly string[]): Promise<Subcommand | undefined> {
  if (SUBCOMMANDS.has(name) || !SUBCOMMAND_NAME.test(name)) return SUBCOMMANDS.get(name);
  const { extensionSubcommands } = await import("./extension-subcommands.ts");
  for await (const [declared, subcommand] of extensionSubcommands(words)) if (declared === name) return subcommand;
  return undefined;
}

/** Of two with one name, the first counts. */
export async function allSubcommands(words: readonly string[] = []): Promise<Map<string, Subcommand>> {
  const { extensionSubcommands } = await import("./extension-subcommands.ts");
  const all = new Map(SUBCOMMANDS);
  try {
    for await (const [name, subcommand] of extensionSubcommands(words)) all.getOrInsert(name, subcommand);
  } catch {
    // Help must work when the configuration does not.
  }
  return all;
}
