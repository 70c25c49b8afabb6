// Confines commands with @anthropic-ai/sandbox-runtime: bubblewrap on Linux, Seatbelt on macOS.

import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { SandboxManager, type SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime";
import { DANGEROUS_DIRECTORIES, DANGEROUS_FILES } from "@anthropic-ai/sandbox-runtime/dist/sandbox/sandbox-utils.js";
import arm64Helper from "@anthropic-ai/sandbox-runtime/vendor/seccomp/arm64/apply-seccomp" with { type: "file" };
import x64Helper from "@anthropic-ai/sandbox-runtime/vendor/seccomp/x64/apply-seccomp" with { type: "file" };
import {
  checkoutOf,
  childEnvironment,
  type Environment,
  expandHome,
  isDirectory,
  replaceFile,
  ripgrepPath,
  statusOf,
  trackProcessTree,
  tryOr,
} from "atomic-agent/internal";
import {
  type BashOperations,
  CONFIG_DIR_NAME,
  canonicalPath,
  type ExtensionAPI,
  isInside,
  messageOf,
  readTextFile,
  runProcess,
  UserError,
} from "atomic-agent/plugin";
import { watchGit } from "./git-hazards.ts";
import { type Policy, PROTECTED_FOLDERS } from "./policy.ts";
import { pathsIn } from "./rules.ts";

type HostJudge = (host: string, signal: AbortSignal) => Promise<boolean>;

const IS_LINUX = process.platform === "linux";
const REMEDY = IS_LINUX ? "Install bubblewrap and socat, and allow user namespaces" : "Use Linux, WSL 2 or macOS";
/** In a repository's `commondir`, this changes nothing, whereas git fails on the library's own empty stand-in. */
const SAME_FOLDER = "./\n";

/** The library has one proxy for the process. It does not say whose request it has, so all running commands must agree. */
const running = new Set<(host: string) => Promise<boolean>>();
let runtime: Promise<{ helpers: string; gitIgnores: string }> | undefined;
let users = 0;
let untrackBridges: (() => void)[] = [];

export class Sandbox {
  readonly temporary = canonicalPath(mkdtempSync(join(tmpdir(), "atomic-sandbox-")));
  private shared = { helpers: "", gitIgnores: "" };

  async start(): Promise<this> {
    users++;
    runtime ??= startRuntime();
    this.shared = await runtime.catch(async (error) => {
      await this.close();
      throw new UserError(`The sandbox cannot start: ${messageOf(error)}. ${REMEDY}, or choose another mode.`);
    });
    return this;
  }

  async close(): Promise<void> {
    rmSync(this.temporary, { recursive: true, force: true });
    if (--users > 0) return;
    runtime = undefined;
    for (const untrack of untrackBridges) untrack();
    await SandboxManager.reset();
  }

  confine(shell: BashOperations, policy: Policy, pi: ExtensionAPI, mayReach: HostJudge): BashOperations {
    const exec: BashOperations["exec"] = async (command, cwd, options) => {
      const ended = new AbortController();
      const answers = new Map<string, Promise<boolean>>();
      const judge = (host: string) => answers.getOrInsertComputed(host, () => mayReach(host, ended.signal));
      // The call's own variables are set inside. On the outer shell, one such as BASH_ENV would run code unconfined.
      const outer = childEnvironment();
      const variables = Object.entries({ ...options.env, ...this.gitVariables(policy), TMPDIR: this.temporary })
        .filter(([name, value]) => value !== undefined && value !== outer[name])
        .map(([name, value]) => `${name}=${value}`);
      const program = expandHome(pi.getSettings().shellPath ?? "bash");
      // In a variable, since the library quotes its command three times over, which makes each quote 125 bytes.
      const words = ["env", "-u", "SANDBOXED", "--", ...variables, program, "-c", command];
      const env = { ...outer, SANDBOXED: words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ") };
      const [project] = policy.places.projects;
      const filesystem = this.filesystem(policy);
      const commondir = join(project, ".git/commondir");
      const disarmGit = await watchGit({
        roots: [project, checkoutOf(project).linked?.gitDir ?? []].flat(),
        writable: filesystem.allowWrite.map(canonicalPath),
        // Another process may remove the stand-in, which frees its name.
        closed: [...filesystem.denyWrite.filter((path) => path !== commondir), join(project, CONFIG_DIR_NAME)].map(
          canonicalPath,
        ),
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
          pi.warn(message);
        }
      }
    };
    return { exec };
  }

  private filesystem({ places, allow, closedFiles }: Policy): SandboxRuntimeConfig["filesystem"] {
    const [project] = places.projects;
    const inside = (folder: string | undefined, ...names: string[]): string[] =>
      folder ? names.map((name) => join(folder, name)) : [];
    const opened = allow.flatMap(({ files }) => (files?.access === "edit" && !files.glob ? files.root : []));
    const git = join(project, ".git");
    // A commit in a linked worktree writes in the repository, but needs none of the files that configure git.
    const { gitDir, commonDir } = checkoutOf(project).linked ?? {};
    const forCommits = [...inside(gitDir, "."), ...inside(commonDir, "objects", "refs", "logs")];
    return {
      allowWrite: [project, this.temporary, ...opened, ...forCommits],
      denyWrite: [
        // Named through a file, a missing folder is held by an empty folder, where atomic itself can still write.
        ...inside(project, ...PROTECTED_FOLDERS).map((path) => (!IS_LINUX || existsSync(path) ? path : `${path}/x`)),
        join(project, ".mcp.json"),
        ...(isDirectory(git) ? inside(git, "hooks", "config", "commondir") : [git].filter(existsSync)),
        ...inside(gitDir, "commondir", "gitdir", "config.worktree"),
        ...places.protectedPaths,
        this.shared.helpers,
        ...closedFiles.flatMap((files) => (files.glob ? [...pathsIn(project, files)] : files.root)),
      ],
      denyRead: closedFiles.flatMap(({ access, root, glob }) => (access === "read" ? join(root, glob) : [])),
    };
  }

  /** On Linux, /dev/null stands in for a file that is hidden or must not be made. `git add -A` would fail on it. */
  private gitVariables({ places, closedFiles }: Policy): Environment {
    const [project] = places.projects;
    const closed = closedFiles.filter(({ access, root }) => access === "read" || !existsSync(root));
    const guarded = [...DANGEROUS_FILES, ...DANGEROUS_DIRECTORIES].flatMap((name) => [
      resolve(name),
      join(project, name),
    ]);
    const missing = [...guarded, ...places.protectedPaths].filter((path) => !statusOf(path)?.size);
    // Anchored, or git would skip a user's file of the same name elsewhere, and `git clean -X` would delete it.
    const top = checkoutOf(project).root;
    const anchored = (path: string): string => `/${relative(top, path).replace(/[\\*?[]/g, "\\$&")}`;
    const standIns = [
      ...missing.map(anchored),
      ...closed.map(({ root, glob }) =>
        glob.startsWith("**/") && !isInside(top, root) ? glob : join(anchored(root), glob),
      ),
    ];
    const path = join(this.shared.helpers, `ignore-${Bun.hash(standIns.join())}`);
    if (!existsSync(path)) replaceFile(path, [this.shared.gitIgnores, ...standIns, ""].join("\n"));
    const at = Number(process.env.GIT_CONFIG_COUNT ?? 0);
    const setting = { [`GIT_CONFIG_KEY_${at}`]: "core.excludesFile", [`GIT_CONFIG_VALUE_${at}`]: path };
    return { ...setting, GIT_CONFIG_COUNT: `${at + 1}` };
  }
}

/** It unpacks the `helpers`, since a path inside the binary is of no use to another process. */
async function startRuntime(): NonNullable<typeof runtime> {
  if (process.platform === "win32") throw new Error("this is Windows");
  const helpers = mkdtempSync(join(tmpdir(), "atomic-helpers-"));
  process.once("exit", () => rmSync(helpers, { recursive: true, force: true }));
  const [applyPath, command] = [join(helpers, "apply-seccomp"), join(helpers, "rg")];
  replaceFile(applyPath, await Bun.file(process.arch === "arm64" ? arm64Helper : x64Helper).bytes(), 0o700);
  replaceFile(command, await Bun.file(await ripgrepPath()).bytes(), 0o700);
  const network = { allowedDomains: [], deniedDomains: [], allowLocalBinding: true };
  const filesystem = { allowWrite: [], denyWrite: [], denyRead: [] };
  const config = { network, filesystem, seccomp: { applyPath }, ripgrep: { command } };
  await SandboxManager.initialize(config, async ({ host }) => {
    for (const judge of [...running]) if (!(await judge(host))) return false;
    return running.size > 0;
  });
  // The library ends its socat only if we get to exit, and does not give the id.
  const bridges = await runProcess(["pgrep", "-P", `${process.pid}`, "-x", "socat"]).catch(() => undefined);
  untrackBridges = bridges?.stdout.match(/\d+/g)?.map((pid) => trackProcessTree(Number(pid))) ?? [];
  const trial = await runProcess(["bash", "-c", await SandboxManager.wrapWithSandbox("true")]);
  SandboxManager.cleanupAfterCommand();
  if (trial.code !== 0) throw new Error(trial.stderr.trim());
  const ignores = await runProcess(["git", "config", "--path", "core.excludesFile"]).catch(() => undefined);
  const usual = join(process.env.XDG_CONFIG_HOME || expandHome("~/.config"), "git/ignore");
  return { helpers, gitIgnores: readTextFile(ignores?.stdout.trim() || usual) ?? "" };
}
