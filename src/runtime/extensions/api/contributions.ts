// What atomic must know of an extension before its factory may run: `export const contributes = { ... }`.

import type { ReplacedSessionContext } from "./context.ts";
import type { ConfigDirs, ExtensionAPI } from "./extension-api.ts";

export const SUBCOMMAND_NAME = /^[a-z][a-z0-9-]*$/;

export interface Contributions {
  /** By name: `deploy` is run as `atomic deploy`. */
  subcommands?: Record<string, Subcommand>;
  /**
   * What the extension reads from a project, such as ".deploy.json" or ".atomic/targets/*.md". If one exists, the user
   * is asked whether to trust the project. A path in `.atomic` covers the same one in `.pi`.
   */
  projectFiles?: readonly string[];
  /**
   * Kinds of module that the extension loads, such as "recipes". They are found as extensions are: in folders, settings
   * and packages under that name. `pi.getResourcePaths` lists them.
   */
  resources?: readonly string[];
  /** For a bundled plugin that the user's safety rests on: it stays when another extension takes one of its names. */
  guard?: boolean;
}

export interface Subcommand {
  /** What follows the name in `--help`, such as "<target> [--dry-run]". */
  usage?: string;
  summary: string;
  /** The words that may come next, for shell completion. */
  verbs?: readonly string[];
  /** Gives the exit code; nothing means 0. */
  run(args: string[], ctx: SubcommandContext): Promise<number | undefined> | number | undefined;
}

export interface SubcommandContext {
  /** The folders that `pi` would name. `approve` overrules the saved trust decision. */
  configDirs(approve?: boolean): Promise<ConfigDirs>;
  /** Starts a session as `atomic -p` does. `args` are options of the command line, such as `--approve`. */
  startSession(options?: { cwd?: string; args?: readonly string[] }): Promise<SubcommandSession>;
  /** All that can be typed after `atomic`, by name, but for extensions' flags. */
  commandLine(): Promise<{ options: Record<string, OptionSpec>; subcommands: Map<string, Subcommand> }>;
  /** From here on, whatever else prints goes to stderr. */
  takeStdout(): Promise<{ write(text: string): void; flush(): Promise<void> }>;
}

export interface SubcommandSession extends AsyncDisposable {
  pi: ExtensionAPI;
  ctx: ReplacedSessionContext;
}

/** One of atomic's own options. */
export interface OptionSpec {
  short?: string;
  /** What it takes, as --help shows it. Without one, the option is a switch. */
  value?: string;
  /** The value may be left out. */
  optional?: boolean;
  repeatable?: boolean;
  choices?: readonly string[];
  summary: string;
}
