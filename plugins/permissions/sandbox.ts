// Confines commands with @anthropic-ai/sandbox-runtime: bubblewrap on Linux, Seatbelt on macOS.

import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SandboxManager } from "@anthropic-ai/sandbox-runtime";
import arm64Helper from "@anthropic-ai/sandbox-runtime/vendor/seccomp/arm64/apply-seccomp" with { type: "file" };
import x64Helper from "@anthropic-ai/sandbox-runtime/vendor/seccomp/x64/apply-seccomp" with { type: "file" };
import { childEnvironment, replaceFile, ripgrepPath } from "atomic-agent/internal";
import { type BashOperations, canonicalPath, messageOf, runProcess, UserError } from "atomic-agent/plugin";
import { type Policy, PROTECTED_NAMES } from "./policy.ts";
import { pathsIn } from "./rules.ts";

const REMEDY =
  process.platform === "linux"
    ? "Install bubblewrap and socat, and allow user namespaces (see docs/permissions.md)"
    : "It needs Linux, WSL 2 or macOS";

/** The library has one proxy for the process. It does not say whose request it has, so all running commands must agree. */
const running = new Set<(host: string) => Promise<boolean>>();
let runtime: Promise<void> | undefined;
let openSandboxes = 0;

export class Sandbox {
  readonly temporary = canonicalPath(mkdtempSync(join(tmpdir(), "atomic-sandbox-")));

  static async start(): Promise<Sandbox> {
    try {
      runtime ??= startRuntime();
      await runtime;
      openSandboxes++;
      return new Sandbox();
    } catch (error) {
      runtime = undefined;
      await SandboxManager.reset();
      throw new UserError(`The sandbox cannot start: ${messageOf(error)}. ${REMEDY}, or choose another mode.`);
    }
  }

  confine(
    shell: BashOperations,
    policy: Policy,
    mayReach: (host: string, signal: AbortSignal) => Promise<boolean>,
  ): BashOperations {
    return {
      exec: async (command, cwd, options) => {
        const ended = new AbortController();
        const answers = new Map<string, Promise<boolean>>();
        const judge = (host: string): Promise<boolean> =>
          answers.getOrInsertComputed(host, () => mayReach(host, ended.signal));
        // The call's own variables are set inside. On the outer shell, one such as BASH_ENV would run code unconfined.
        const outer = childEnvironment();
        const variables = Object.entries({ ...options.env, TMPDIR: this.temporary })
          .filter(([name, value]) => value !== undefined && value !== outer[name])
          .map(([name, value]) => `${name}=${value}`);
        const inner = ["env", "--", ...variables, "bash", "-c", command].map(quote).join(" ");
        const wrapped = await SandboxManager.wrapWithSandbox(inner, "bash", { filesystem: this.#filesystem(policy) });
        running.add(judge);
        try {
          return await shell.exec(wrapped, cwd, { ...options, env: outer });
        } finally {
          running.delete(judge);
          ended.abort();
          SandboxManager.cleanupAfterCommand();
        }
      },
    };
  }

  async close(): Promise<void> {
    rmSync(this.temporary, { recursive: true, force: true });
    if (--openSandboxes > 0) return;
    runtime = undefined;
    await SandboxManager.reset();
  }

  #filesystem({ places, allow, ask, deny }: Policy): { allowWrite: string[]; denyWrite: string[]; denyRead: string[] } {
    const [project = ""] = places.projects;
    const closed = [...deny, ...ask].flatMap(({ files }) => files ?? []);
    const opened = allow.flatMap(({ files }) => (files?.access === "edit" && !files.glob ? files.root : []));
    const git = statSync(join(project, ".git"), { throwIfNoEntry: false });
    const gitFiles = git?.isDirectory() ? [".git/hooks", ".git/config"] : git ? [".git"] : [];
    return {
      allowWrite: [project, this.temporary, ...opened],
      denyWrite: [
        ...[...PROTECTED_NAMES, ...gitFiles].map((name) => join(project, name)),
        ...places.protectedPaths,
        ...closed.flatMap((files) => (files.glob ? [...pathsIn(project, files)] : files.root)),
      ],
      denyRead: closed.flatMap(({ access, root, glob }) => (access === "read" ? join(root, glob) : [])),
    };
  }
}

async function startRuntime(): Promise<void> {
  if (process.platform === "win32") throw new Error("this is Windows");
  const folder = mkdtempSync(join(tmpdir(), "atomic-seccomp-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  const applyPath = join(folder, "apply-seccomp");
  replaceFile(applyPath, await Bun.file(process.arch === "arm64" ? arm64Helper : x64Helper).bytes(), 0o700);
  await SandboxManager.initialize(
    {
      network: { allowedDomains: [], deniedDomains: [], allowLocalBinding: true },
      filesystem: { allowWrite: [], denyWrite: [], denyRead: [] },
      seccomp: { applyPath },
      ripgrep: { command: await ripgrepPath() },
    },
    async ({ host }) =>
      running.size > 0 && (await Promise.all([...running].map((judge) => judge(host)))).every(Boolean),
  );
  const trial = await runProcess(["bash", "-c", await SandboxManager.wrapWithSandbox("true")], {});
  SandboxManager.cleanupAfterCommand();
  if (trial.code !== 0) throw new Error(trial.stderr.trim());
}

function quote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}
