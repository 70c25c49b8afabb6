// Which program runs a command, and how the command is handed to it.

import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../../platform/errors.ts";
import { Memo } from "../../platform/memo.ts";
import { expandHome } from "../../platform/paths.ts";

/** Gives the program and arguments that run a command. */
export type Shell = (command: string) => string[];

const foundShell = new Memo<string>();

export function posixShell(shellPath?: string): Shell {
  return (command) => {
    const program = foundShell.get([shellPath, process.env.PATH], () => findShell(shellPath));
    return [program, "-c", process.platform === "win32" ? withoutNulRedirects(command) : command];
  };
}

function findShell(shellPath: string | undefined): string {
  const isWindows = process.platform === "win32";
  const candidates = isWindows ? gitBashCandidates() : [Bun.which("bash"), "/bin/bash", "/bin/sh", Bun.which("sh")];
  const found = shellPath ? Bun.which(expandHome(shellPath)) : candidates.find((path) => path && existsSync(path));
  if (found) return found;
  if (shellPath)
    throw new UserError(`The shellPath setting names ${shellPath}, which is not a program. Correct or remove it.`);
  const remedy = isWindows ? "Install Git for Windows" : "Install bash";
  throw new UserError(`No shell was found. ${remedy}, or set shellPath in settings.json.`);
}

function gitBashCandidates(): (string | null | undefined)[] {
  const { ProgramFiles, LOCALAPPDATA } = process.env;
  const git = Bun.which("git");
  const onPath = Bun.which("bash");
  return [
    git && join(dirname(git), "../bin/bash.exe"),
    ProgramFiles && join(ProgramFiles, "Git/bin/bash.exe"),
    LOCALAPPDATA && join(LOCALAPPDATA, "Programs/Git/bin/bash.exe"),
    // These two hold WSL's launcher, which runs commands in another system.
    onPath && /\\(System32|WindowsApps)\\/i.test(onPath) ? undefined : onPath,
  ];
}

const QUOTED_OR_NUL_REDIRECT =
  /<<-?\s*(["']?)(\w+)\1[\s\S]*?\n\t*\2$|'[^']*'|"(?:\\.|[^"\\])*"|(>\s*)nul(?![^\s;&|)])/gim;

/** Git Bash would take cmd's `2>nul` as a file name, and Windows cannot delete a file of that name. */
export function withoutNulRedirects(command: string): string {
  return command.replace(QUOTED_OR_NUL_REDIRECT, (text, _quote, _marker, redirect?: string) =>
    redirect ? `${redirect}/dev/null` : text,
  );
}

export function findPowerShell(): string | undefined {
  return ["pwsh.exe", "powershell.exe", "pwsh"]
    .map((name) => Bun.which(name, { PATH: process.env.PATH }))
    .find((path) => path !== null);
}

const UTF8_OUTPUT = "$OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false);";

export const powerShell: Shell = (command) => {
  const program = findPowerShell();
  if (!program) throw new UserError("PowerShell was not found on PATH. Install it, or use the bash tool.");
  const flags = ["-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass"];
  return [program, ...flags, "-Command", `${UTF8_OUTPUT} ${command}`];
};
