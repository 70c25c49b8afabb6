// Runs the model's shell commands inside bubblewrap (Linux): no network, no home folder, a bare environment, and
// nothing writable but the project. The file tools are not confined; guard them as protected-paths.ts does.

import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { join, sep } from "node:path";
import { type ExtensionAPI, UserError } from "atomic-agent/plugin";

const KEPT_VARIABLES = ["PATH", "HOME", "LANG", "TERM"];
/** What is written there would later run outside the sandbox. */
const READ_ONLY_IN_PROJECT = [".git/hooks", ".git/config", ".atomic", ".pi", ".mcp.json"];

export default function sandbox(pi: ExtensionAPI): void {
  const bwrap = Bun.which("bwrap");
  if (!bwrap) throw new UserError("bubblewrap is not on PATH. Install it, or remove this extension.");
  // Only what exists can be mounted read-only.
  for (const folder of [".atomic", ".pi"]) mkdirSync(join(pi.cwd, folder), { recursive: true });

  const confinement = [
    ...[bwrap, "--unshare-all", "--die-with-parent", "--new-session", "--clearenv"],
    ...KEPT_VARIABLES.flatMap((name) => ["--setenv", name, process.env[name] ?? ""]),
    ...["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
    ...["/tmp", "/run", homedir()].flatMap((folder) => ["--tmpfs", folder]),
    ...["--bind", pi.cwd, pi.cwd],
    ...READ_ONLY_IN_PROJECT.flatMap((route) => ["--ro-bind-try", join(pi.cwd, route), join(pi.cwd, route)]),
    ...(pi.agentDir.startsWith(pi.cwd + sep) ? ["--tmpfs", pi.agentDir] : []),
  ];

  pi.on("tool_call", ({ toolName, input }) => {
    if (toolName !== "bash") return;
    // The call's variables go inside too: on the outer shell, one such as BASH_ENV would run code unconfined.
    const variables = Object.entries(input.env ?? {}).flatMap(([name, value]) => ["--setenv", name, String(value)]);
    input.env = {};
    input.command = [...confinement, ...variables, "bash", "-c", String(input.command)].map(quote).join(" ");
  });
}

function quote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}
