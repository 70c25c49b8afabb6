// Confines commands with @anthropic-ai/sandbox-runtime: bubblewrap on Linux, Seatbelt on macOS.

import { existsSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { SandboxManager, type SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime";
import { DANGEROUS_DIRECTORIES, DANGEROUS_FILES } from "@anthropic-ai/sandbox-runtime/dist/sandbox/sandbox-utils.js";
import arm64Helper from "@anthropic-ai/sandbox-runtime/vendor/seccomp/arm64/apply-seccomp" with { type: "file" };
import x64Helper from "@anthropic-ai/sandbox-runtime/vendor/seccomp/x64/apply-seccomp" with { type: "file" };
import {
  checkoutOf,
  childEnvironment,
  type Environment,
  expandHome,
  replaceFile,
  ripgrepPath,
  trackProcessTree,
  tryOr,
} from "atomic-agent/internal";
import {
  type BashOperations,
  canonicalPath,
  messageOf,
  readTextFile,
  runProcess,
  UserError,
} from "atomic-agent/plugin";
import { watchGit } from "./git-hazards.ts";
import { type Policy, PROTECTED_FOLDERS } from "./policy.ts";
import { pathsIn } from "./rules.ts";

interface Overseer {
  mayReach(host: string, signal: AbortSignal): Promise<boolean>;
  warn(message: string): void;
}

/** In a repository's `commondir`, this changes nothing, whereas git fails on the library's own empty stand-in. */
const SAME_FOLDER = "./\n";

const IS_LINUX = process.platform === "linux";
const REMEDY = IS_LINUX ? "Install bubblewrap and socat, and allow user namespaces" : "Use Linux, WSL 2 or macOS";

/** The library has one proxy for the process. It does not say whose request it has, so all running commands must agree. */
const running = new Set<(host: string) => Promise<boolean>>();
let runtime: Promise<string> | undefined;
let users = 0;
let untrackBridges: (() => void)[] = [];

export class Sandbox {
  readonly temporary = canonicalPath(mkdtempSync(join(tmpdir(), "atomic-sandbox-")));
  #helpers = "";
  #gitIgnores = "";

  async start(): Promise<this> {
    users++;
    try {
      runtime ??= startRuntime();
      this.#helpers = await runtime;
      const { stdout } = await runProcess(["git", "config", "--path", "core.excludesFile"]).catch(() => ({
        stdout: "",
      }));
      const usual = join(process.env.XDG_CONFIG_HOME || expandHome("~/.config"), "git/ignore");
      this.#gitIgnores = readTextFile(stdout.trim() || usual) ?? "";
      return this;
    } catch (error) {
      await this.close();
      throw new UserError(`The sandbox cannot start: ${messageOf(error)}. ${REMEDY}, or choose another mode.`);
    }
  }

  async close(): Promise<void> {
    rmSync(this.temporary, { recursive: true, force: true });
    if (--users > 0) return;
    runtime = undefined;
    for (const untrack of untrackBridges) untrack();
    await SandboxManager.reset();
  }

  confine(shell: BashOperations, policy: Policy, { mayReach, warn }: Overseer, program = "bash"): BashOperations {
    const exec: BashOperations["exec"] = async (command, cwd, options) => {
      const ended = new AbortController();
      const answers = new Map<string, Promise<boolean>>();
      const judge = (host: string) => answers.getOrInsertComputed(host, () => mayReach(host, ended.signal));
      // The call's own variables are set inside. On the outer shell, one such as BASH_ENV would run code unconfined.
      const outer = childEnvironment();
      const variables = Object.entries({ ...options.env, ...this.#gitVariables(policy), TMPDIR: this.temporary })
        .filter(([name, value]) => value !== undefined && value !== outer[name])
        .map(([name, value]) => `${name}=${value}`);
      // In a variable, since the library quotes its command three times over, which makes each quote 125 bytes.
      const words = ["env", "-u", "SANDBOXED", "--", ...variables, expandHome(program), "-c", command];
      const env = { ...outer, SANDBOXED: words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ") };
      const [project] = policy.places.projects;
      const filesystem = this.#filesystem(policy);
      const commondir = join(project, ".git/commondir");
      const disarmGit = await watchGit({
        roots: [project, checkoutOf(project).linked?.gitDir ?? []].flat(),
        writable: filesystem.allowWrite.map(canonicalPath),
        // Another process may remove the stand-in, which frees its name.
        closed: filesystem.denyWrite.filter((path) => path !== commondir).map(canonicalPath),
      });
      running.add(judge);
      try {
        tryOr(() => writeFileSync(commondir, SAME_FOLDER, { flag: "wx" }));
        const wrapped = await SandboxManager.wrapWithSandbox('eval "exec $SANDBOXED"', "bash", { filesystem });
        return await shell.exec(wrapped, cwd, { ...options, env }).finally(SandboxManager.cleanupAfterCommand);
      } finally {
        running.delete(judge);
        ended.abort();
        if (running.size === 0 && tryOr(() => readTextFile(commondir)) === SAME_FOLDER) rmSync(commondir);
        for (const copy of await disarmGit()) {
          const message = `The sandbox took out what git would later have run. The file is kept as ${copy}.`;
          options.onData(Buffer.from(`\n[${message}]\n`));
          warn(message);
        }
      }
    };
    return { exec };
  }

  #filesystem({ places, allow, closedFiles }: Policy): SandboxRuntimeConfig["filesystem"] {
    const [project] = places.projects;
    const opened = allow.flatMap(({ files }) => (files?.access === "edit" && !files.glob ? files.root : []));
    const git = statSync(join(project, ".git"), { throwIfNoEntry: false });
    const gitFiles = git?.isDirectory() ? [".git/hooks", ".git/config", ".git/commondir"] : git ? [".git"] : [];
    // A commit in a linked worktree writes in the repository, but needs none of the files that configure git.
    const { gitDir, commonDir } = checkoutOf(project).linked ?? {};
    const inside = (folder: string | undefined, ...names: string[]): string[] =>
      folder ? names.map((name) => join(folder, name)) : [];
    // Named through a file, a missing folder is held by an empty folder, where atomic itself can still write.
    const folders = PROTECTED_FOLDERS.map((name) =>
      !IS_LINUX || existsSync(join(project, name)) ? name : `${name}/x`,
    );
    return {
      allowWrite: [
        project,
        this.temporary,
        ...opened,
        ...inside(gitDir, "."),
        ...inside(commonDir, "objects", "refs", "logs"),
      ],
      denyWrite: [
        ...[...folders, ...gitFiles, ".mcp.json"].map((name) => join(project, name)),
        ...inside(gitDir, "commondir", "gitdir", "config.worktree"),
        ...places.protectedPaths,
        this.#helpers,
        ...closedFiles.flatMap((files) => (files.glob ? [...pathsIn(project, files)] : files.root)),
      ],
      denyRead: closedFiles.flatMap(({ access, root, glob }) => (access === "read" ? join(root, glob) : [])),
    };
  }

  /** On Linux, /dev/null stands in for a file that is hidden or must not be made. `git add -A` would fail on it. */
  #gitVariables({ places, closedFiles }: Policy): Environment {
    const [project] = places.projects;
    const closed = closedFiles.filter(({ access, root }) => access === "read" || !existsSync(root));
    const standIns = [
      ...[...DANGEROUS_FILES, ...DANGEROUS_DIRECTORIES].filter(
        (name) => !statSync(join(project, name), { throwIfNoEntry: false })?.size,
      ),
      ...closed.map(({ root, glob }) => `**/${glob.startsWith("**/") ? glob : relative(project, join(root, glob))}`),
    ];
    const path = join(this.#helpers, `ignore-${Bun.hash(standIns.join())}`);
    if (!existsSync(path)) replaceFile(path, [this.#gitIgnores, ...standIns, ""].join("\n"));
    const at = Number(process.env.GIT_CONFIG_COUNT ?? 0);
    return {
      GIT_CONFIG_COUNT: `${at + 1}`,
      [`GIT_CONFIG_KEY_${at}`]: "core.excludesFile",
      [`GIT_CONFIG_VALUE_${at}`]: path,
    };
  }
}

/** Gives the folder of the programs that it unpacks: a path inside the binary is of no use to another process. */
async function startRuntime(): Promise<string> {
  if (process.platform === "win32") throw new Error("this is Windows");
  const folder = mkdtempSync(join(tmpdir(), "atomic-helpers-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  const [applyPath, command] = [join(folder, "apply-seccomp"), join(folder, "rg")];
  replaceFile(applyPath, await Bun.file(process.arch === "arm64" ? arm64Helper : x64Helper).bytes(), 0o700);
  replaceFile(command, await Bun.file(await ripgrepPath()).bytes(), 0o700);
  const network = { allowedDomains: [], deniedDomains: [], allowLocalBinding: true };
  const filesystem = { allowWrite: [], denyWrite: [], denyRead: [] };
  await SandboxManager.initialize(
    { network, filesystem, seccomp: { applyPath }, ripgrep: { command } },
    async ({ host }) => {
      for (const judge of [...running]) if (!(await judge(host))) return false;
      return running.size > 0;
    },
  );
  // The library ends its socat only if we get to exit, and does not give the id.
  const bridges = await runProcess(["pgrep", "-P", `${process.pid}`, "-x", "socat"]).catch(() => undefined);
  untrackBridges = bridges?.stdout.match(/\d+/g)?.map((pid) => trackProcessTree(Number(pid))) ?? [];
  const trial = await runProcess(["bash", "-c", await SandboxManager.wrapWithSandbox("true")]);
  SandboxManager.cleanupAfterCommand();
  if (trial.code !== 0) throw new Error(trial.stderr.trim());
  return folder;
}
