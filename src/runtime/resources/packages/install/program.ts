import type { Environment } from "../../../../platform/environment.ts";
import { UserError } from "../../../../platform/errors.ts";
import { runProcess } from "../../../../platform/run-process.ts";
import type { Settings } from "../../../config/settings.ts";
import { withoutCredentials } from "../source.ts";

const QUOTED_LINES = 12;

export interface InstallContext {
  settings: Pick<Settings, "npmCommand" | "httpProxy">;
  signal: AbortSignal;
  /** Whether git and ssh may use the terminal to ask for a password. */
  mayAsk: boolean;
  /** Replaces what is installed even if it is current, or has been edited. */
  force?: boolean;
  /** Told each step, and whatever else the user should know. */
  report?(line: string): void;
}

export interface Program {
  /** What the user knows it as. */
  name: string;
  command: readonly string[];
  cwd: string;
  env?: Environment;
  /** What to do if there is no such program. */
  ifMissing: string;
}

/** Resolves with what the program printed. If it fails, the error quotes the end of what it said. */
export async function runProgram(program: Program, { settings, signal, mayAsk }: InstallContext): Promise<string> {
  const { name, command, cwd, env, ifMissing } = program;
  const [word = "", ...args] = command;
  const path = Bun.which(word);
  if (!path) throw new UserError(`${word} was not found. ${ifMissing}`);
  const proxy = settings.httpProxy ? { HTTP_PROXY: settings.httpProxy, HTTPS_PROXY: settings.httpProxy } : {};
  const { code, stdout, stderr, killed } = await runProcess([path, ...args], {
    cwd,
    env: { ...proxy, ...process.env, NO_COLOR: "1", ...env },
    signal,
    mayUseTerminal: mayAsk,
  });
  if (code === 0) return stdout.trim();
  if (killed) throw new UserError(`${name} was stopped before it had finished.`);
  const said = (stderr.trim() || stdout.trim()).split("\n").filter((line) => line.trim());
  const quoted = said.slice(-QUOTED_LINES).map((line) => `\n  ${withoutCredentials(line)}`);
  throw new UserError(`${name} failed with exit code ${code}.${quoted.join("")}`);
}
