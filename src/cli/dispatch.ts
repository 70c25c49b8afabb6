// Decides what a command line asks for, and loads just that.

import { VERSION } from "../platform/product.ts";
import { parseArguments } from "./arguments.ts";
import { flushStdout, isTerminal, STDIN, STDOUT } from "./process.ts";
import { stdout } from "./stdout.ts";
import { findSubcommand, subcommandContext } from "./subcommands.ts";

/** Resolves with the exit code, or with nothing for 0. */
export async function dispatch(argv: readonly string[]): Promise<unknown> {
  const [first = "", ...rest] = argv;
  const subcommand = await findSubcommand(first, rest);
  if (subcommand) {
    if (rest.includes("--offline")) goOffline();
    const words = rest.filter((word) => word !== "--offline");
    return Promise.try(() => subcommand.run(words, subcommandContext)).finally(flushStdout);
  }

  const args = parseArguments(argv);
  const { offline, version, help, export: exported, "list-models": search, mode, print } = args.options;
  if (offline) goOffline();
  if (version) return stdout.print(VERSION);
  if (help) return (await import("./help.ts")).printHelp(args.options, argv);
  if (exported !== undefined) return (await import("./commands/export.ts")).runExport(exported, args);
  if (search !== undefined) return (await import("./commands/list-models.ts")).listModels(search, args.options);

  await import("./configure-zod.ts");
  if (mode === "acp") return (await import("./modes/acp/serve.ts")).serveAcp(args);
  if (mode === "rpc") return (await import("./modes/rpc/serve.ts")).serveRpc(args);
  const inTerminal = mode !== "json" && !print && isTerminal(STDIN) && isTerminal(STDOUT);
  if (inTerminal) return (await import("./modes/interactive.ts")).runInTerminal(args).finally(flushStdout);
  return (await import("./modes/print.ts")).runPrint(args, mode === "json" ? "json" : "print");
}

/** As a variable, so that it also reaches the agents that extensions start. */
function goOffline(): void {
  process.env.ATOMIC_OFFLINE = "1";
}
