// A configured key or header may be a literal, hold `$NAME` or `${NAME}`, or be a `!command`.

import type { Environment } from "../platform/environment.ts";
import { UserError } from "../platform/errors.ts";
import { runProcess } from "../platform/run-process.ts";

const COMMAND_LIMIT_MS = 10_000;
const REFERENCE = /\$(?:([$!])|\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))/g;

export function isCommandValue(value: string): boolean {
  return value.startsWith("!");
}

/** The variables that a value names and that are unset or empty. */
export function missingVariables(value: string, env: Environment = process.env): string[] {
  if (isCommandValue(value)) return [];
  return [...value.matchAll(REFERENCE)]
    .flatMap(([, , braced, bare]) => braced ?? bare ?? [])
    .filter((name) => !env[name]);
}

/** The value as far as it is known without running anything: undefined for a command, or if a variable is missing. */
export function expandConfigValue(value: string, env: Environment = process.env): string | undefined {
  if (isCommandValue(value) || missingVariables(value, env).length > 0) return undefined;
  return value.replace(
    REFERENCE,
    (_, escaped?: string, braced?: string, bare?: string) => escaped ?? env[braced ?? bare ?? ""] ?? "",
  );
}

/** The value itself, or a UserError that begins with `what`, such as "The key for groq in auth.json". */
export async function resolveConfigValue(value: string, what: string, env: Environment = process.env): Promise<string> {
  if (isCommandValue(value)) return runCommand(value.slice(1), what, env);
  const expanded = expandConfigValue(value, env);
  if (expanded !== undefined) return expanded;
  const names = missingVariables(value, env).join(" and ");
  throw new UserError(`${what} needs the environment variable ${names}. Set it, or write $$ for a literal $.`);
}

/** Neither the command nor its output is quoted in an error, since either may hold the secret. */
async function runCommand(command: string, what: string, env: Environment): Promise<string> {
  const shell = process.platform === "win32" ? ["cmd.exe", "/d", "/s", "/c"] : ["/bin/sh", "-c"];
  const options = { env, timeoutMs: COMMAND_LIMIT_MS, mayUseTerminal: true, windowsVerbatimArguments: true };
  const { code, stdout, killed } = await runProcess([...shell, command], options);
  const failed = (cause: string): UserError =>
    new UserError(`${what} comes from a command that ${cause}. Run that command by hand to see why.`);
  if (killed) throw failed(`took more than ${COMMAND_LIMIT_MS / 1_000} seconds`);
  if (code !== 0) throw failed(`exited with code ${code}`);
  if (!stdout.trim()) throw failed("printed nothing");
  return stdout.trim();
}

/** A value that stands for exactly this text. What a server or a paste gives us must never run as a command. */
export function escapeConfigValue(text: string): string {
  return text.replace(/\$|^!/g, (special) => `$${special}`);
}
