// A repository, a folder or a file on GitHub is cloned, so that the other tools can explore it.

import { readdirSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import querystring from "node:querystring";
import { NO_GIT_REPOSITORY, USER_AGENT } from "atomic-agent/internal";
import { formatSize, isInside, runProcess, UserError } from "atomic-agent/plugin";
import * as z from "zod";
import type { WebConfig } from "../config.ts";
import type { Checkouts } from "./checkouts.ts";

const MAX_CLONE_MB = 350;
const MAX_LISTED = 200;
const MAX_FILE_BYTES = 1024 * 1024;
const API_TIMEOUT_MS = 10_000;
const GIT_TIMEOUT_MS = 180_000;
const UNATTENDED = { GIT_TERMINAL_PROMPT: "0", GCM_INTERACTIVE: "never", GIT_LFS_SKIP_SMUDGE: "1" };
const REPOSITORY_PATH = /^\/(\w[\w-]*\/[\w.-]+?)(?:\.git)?(?:\/(?:tree|blob)\/(.+?))?\/?$/;

interface GitHubTarget {
  /** `owner/name`. */
  repository: string;
  /** A ref and then a path. Either may hold slashes, so only the repository can say where one ends. */
  route: string;
}

export interface CloneJob {
  config: WebConfig;
  signal: AbortSignal;
  checkouts: Checkouts;
  cloning: "never" | "if-small" | "always";
}

export function gitHubTargetOf(url: URL, { githubUrl }: WebConfig): GitHubTarget | undefined {
  if (url.host.replace(/^www\./, "") !== new URL(githubUrl).host) return undefined;
  const [, repository, route = ""] = REPOSITORY_PATH.exec(url.pathname) ?? [];
  return repository ? { repository, route: querystring.unescape(route) } : undefined;
}

export async function readFromClone({ repository, route }: GitHubTarget, job: CloneJob): Promise<string> {
  const { config, signal, checkouts, cloning } = job;
  const remote = `${config.githubUrl}/${repository}.git`;
  const ref = route ? await refAtStartOf(route, remote, signal) : "HEAD";
  const root = await checkouts.obtain(`${repository}@${ref}`, async (directory) => {
    if (cloning !== "always") await refuseIfLarge(repository, config, signal);
    await git(["init", "--quiet"], directory, signal);
    await git(["fetch", "--quiet", "--depth=1", "--no-tags", "--", remote, ref], directory, signal);
    await git(["checkout", "--quiet", "FETCH_HEAD"], directory, signal);
  });
  const inside = route.slice(ref.length + 1);
  const path = join(root, inside);
  const status = isInside(root, path) ? statSync(path, { throwIfNoEntry: false }) : undefined;
  const heading = `${repository} is cloned at ${root} until atomic exits; explore it with read, search and find.`;
  if (status?.isFile()) return `${heading}\n\n${await showFile(path)}`;
  const missing = status ? [] : [`It has no ${inside} at ${ref}.`];
  return [heading, ...missing, await showDirectory(status ? path : root)].join("\n\n");
}

/** Runs git on a stranger's repository: no prompts, no hooks, and no symlinks by which a read could leave it. */
async function git(args: readonly string[], cwd: string, signal: AbortSignal): Promise<string> {
  const program = Bun.which("git");
  if (!program) throw new UserError("git is not installed");
  const command = [program, "-c", "core.symlinks=false", "-c", "core.hooksPath=/dev/null", ...args];
  const env = { ...NO_GIT_REPOSITORY, ...UNATTENDED };
  const { code, stdout, stderr, killed } = await runProcess(command, { cwd, env, signal, timeoutMs: GIT_TIMEOUT_MS });
  signal.throwIfAborted();
  if (killed) throw new UserError(`git took more than ${GIT_TIMEOUT_MS / 1_000} seconds`);
  if (code !== 0) throw new UserError(stderr.trim().split("\n").at(-1) || `git exited with code ${code}`);
  return stdout;
}

async function refAtStartOf(route: string, remote: string, signal: AbortSignal): Promise<string> {
  const [first = ""] = route.split("/");
  // Anything else would be read as a refspec.
  if (!/^\w[^\s:*^~?[\\]*$/.test(first)) throw new UserError(`"${first}" cannot be a branch, a tag or a commit`);
  const listing = await git(["ls-remote", "--heads", "--tags", "--", remote], tmpdir(), signal);
  const names = listing.match(/(?<=\trefs\/(?:heads|tags)\/).+/g) ?? [];
  return names.find((name) => `${route}/`.startsWith(`${name}/`)) ?? first;
}

/** When the API will not say, as for a private repository, the clone's time limit is the only bound. */
async function refuseIfLarge(repository: string, { githubApiUrl }: WebConfig, signal: AbortSignal): Promise<void> {
  const request = {
    headers: { "user-agent": USER_AGENT },
    signal: AbortSignal.any([signal, AbortSignal.timeout(API_TIMEOUT_MS)]),
  };
  const answer = await fetch(`${githubApiUrl}/repos/${repository}`, request)
    .then((response) => response.json())
    .catch(() => undefined);
  const megabytes = Math.round((z.object({ size: z.number() }).safeParse(answer).data?.size ?? 0) / 1024);
  if (megabytes <= MAX_CLONE_MB) return;
  throw new UserError(`${repository} is ${megabytes} MB, over the limit of ${MAX_CLONE_MB} MB; forceClone lifts it`);
}

async function showFile(path: string): Promise<string> {
  const file = Bun.file(path);
  const text = file.size <= MAX_FILE_BYTES ? await file.text() : undefined;
  return text === undefined || text.includes("\0")
    ? `${path} (${formatSize(file.size)}) is not shown.`
    : `${path}:\n${text}`;
}

async function showDirectory(path: string): Promise<string> {
  const entries = readdirSync(path, { withFileTypes: true }).filter(({ name }) => name !== ".git");
  const names = entries.map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name)).sort();
  const rest = names.length > MAX_LISTED ? [`… and ${names.length - MAX_LISTED} more`] : [];
  const listing = [`${path}:`, ...names.slice(0, MAX_LISTED), ...rest].join("\n");
  const readme = names.find((name) => /^readme(\.\w+)?$/i.test(name));
  return readme ? `${listing}\n\n${await showFile(join(path, readme))}` : listing;
}
