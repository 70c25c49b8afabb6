// Decides what a command line asks for, and loads just that.

import { VERSION } from "../platform/product.ts";
import type { Subcommand } from "../runtime/extensions/api/contributions.ts";
import { type Arguments, parseArguments } from "./arguments.ts";
import { flushStdout, isTerminal, STDIN, STDOUT } from "./process.ts";
import { subcommandContext } from "./subcommand-context.ts";
import { findSubcommand } from "./subcommands.ts";

/** Resolves with the exit code. */
export async function dispatch(argv: readonly string[]): Promise<number> {
  const [first = "", ...rest] = argv;
  const subcommand = await findSubcommand(first, rest);
  if (subcommand) return runSubcommand(subcommand, rest).finally(flushStdout);

  const args = parseArguments(argv);
  const { options } = args;
  if (options.offline) goOffline();
  if (options.version) {
    await Bun.stdout.write(`${VERSION}\n`);
    return 0;
  }
  if (options.help) return (await import("./help.ts")).printHelp(args, argv);
  if (options.export !== undefined) return (await import("./commands/export.ts")).runExport(options.export, args);
  const search = options["list-models"];
  if (search !== undefined) return (await import("./commands/list-models.ts")).listModels(search, options);
  return runAgent(args);
}

async function runSubcommand(subcommand: Subcommand, words: readonly string[]): Promise<number> {
  if (words.includes("--offline")) goOffline();
  const own = words.filter((word) => word !== "--offline");
  return (await subcommand.run(own, subcommandContext)) ?? 0;
}

async function runAgent(args: Arguments): Promise<number> {
  const { mode, print } = args.options;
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
