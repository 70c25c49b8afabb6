// Decides what a command line asks for, and loads just that.

import { isatty } from "node:tty";
import { VERSION } from "../platform/product.ts";
import { type Arguments, parseArguments } from "./arguments.ts";
import { commandHost } from "./command-host.ts";
import { SUBCOMMANDS } from "./subcommands.ts";

/** Resolves with the exit code. */
export async function dispatch(argv: readonly string[]): Promise<number> {
  const [first = "", ...rest] = argv;
  const subcommand = SUBCOMMANDS.get(first);
  if (subcommand) {
    if (rest.includes("--offline")) goOffline();
    return (await subcommand.load()).run(
      rest.filter((word) => word !== "--offline"),
      commandHost,
    );
  }

  const args = parseArguments(argv);
  const { options } = args;
  if (options.offline) goOffline();
  if (options.version) {
    await Bun.stdout.write(`${VERSION}\n`);
    return 0;
  }
  if (options.help) return (await import("./help.ts")).printHelp(args);
  if (options.export !== undefined) return (await import("./commands/export.ts")).exportSession(options.export, args);
  if (options["list-models"] !== undefined) {
    const { modelRuntime } = await (await import("./startup/inspect.ts")).inspectSetUp(options);
    return (await import("./commands/list-models.ts")).listModels(modelRuntime, options["list-models"]);
  }
  return runAgent(args);
}

async function runAgent(args: Arguments): Promise<number> {
  const { mode, print } = args.options;
  if (mode === "acp") return (await import("./modes/acp/serve.ts")).serveAcp(args);
  if (mode === "rpc") return (await import("./modes/rpc/serve.ts")).serveRpc(args);
  const inTerminal = mode !== "json" && !print && isatty(0) && isatty(1);
  if (inTerminal) return (await import("./modes/interactive.ts")).runInTerminal(args);
  return (await import("./modes/print.ts")).runPrint(args, mode === "json" ? "json" : "print");
}

/** As a variable, so that it also reaches the agents that extensions start. */
function goOffline(): void {
  process.env.ATOMIC_OFFLINE = "1";
}
