import { existsSync } from "node:fs";
import { posix } from "node:path";
import { UserError } from "../../platform/errors.ts";
import type { FindDetails } from "../details.ts";
import { statusOf } from "../files/editable-file.ts";
import { truncateHead } from "../output/truncate.ts";
import type { TargetContext } from "../targets/target.ts";
import { type ToolResult, textResult } from "../tool.ts";
import { type ListOptions, listFiles } from "./list-files.ts";
import { anyDepthScope, type GlobScope, globScope, globScopeOf, sortedByDirectory, splitPaths } from "./scope.ts";
import type { FindInput, PiFindInput } from "./search-input.ts";

const MAX_NAMES = 200;
const PI_DEFAULT_LIMIT = 1_000;
const TIMEOUT_SECONDS = { least: 0.5, usual: 5, most: 60 };
const NOTHING_FOUND = "No files found. Symlinks are left out, and so are ignored files unless gitignore is false.";

interface Listing {
  names: string[];
  limit: number;
  timedOut: boolean;
  scopePath: string;
}

export async function find(input: FindInput, { session, signal }: TargetContext): Promise<ToolResult<FindDetails>> {
  const { hidden, gitignore, limit, timeout = TIMEOUT_SECONDS.usual } = input;
  const deadline = AbortSignal.timeout(
    Math.min(Math.max(timeout, TIMEOUT_SECONDS.least), TIMEOUT_SECONDS.most) * 1_000,
  );
  const paths = splitPaths(input.paths, session);
  const names = new Set<string>();
  const missing: string[] = [];
  for (const written of paths) {
    const scope = globScopeOf(written, session) ?? globScope(session.resolve(written), "**");
    const rootName = session.nameOf(scope.root);
    if (!existsSync(scope.root)) missing.push(written);
    else if (!statusOf(scope.root, rootName).isDirectory()) names.add(rootName);
    else {
      const options = { hidden, gitignore, isHidden: session.environment.isHidden };
      const routes = await routesIn(scope, options, AbortSignal.any([signal, deadline]));
      for (const route of routes) names.add(posix.join(rootName, route));
    }
  }
  signal.throwIfAborted();
  if (missing.length === paths.length) {
    throw new UserError(`${missing.join(", ")} does not exist. Try a glob such as **/name*.`);
  }
  const listing = {
    names: [...names],
    limit: Math.min(limit || MAX_NAMES, MAX_NAMES),
    timedOut: deadline.aborted,
    scopePath: paths.join(", "),
  };
  return resultOf(listing, missing.length > 0 ? [`[Not found: ${missing.join(", ")}]`] : []);
}

/** pi's find: one path to a line, relative to the directory searched. */
export async function findByPattern(
  { pattern, path = ".", limit }: PiFindInput,
  { session, signal }: TargetContext,
): Promise<ToolResult<FindDetails>> {
  const root = session.resolve(path);
  const scopePath = session.nameOf(root);
  if (!statusOf(root, scopePath).isDirectory()) {
    throw new UserError(`${scopePath} is not a directory. Name one as path.`);
  }
  const deadline = AbortSignal.timeout(TIMEOUT_SECONDS.most * 1_000);
  const { isHidden } = session.environment;
  const names = await routesIn(anyDepthScope(root, pattern), { isHidden }, AbortSignal.any([signal, deadline]));
  signal.throwIfAborted();
  return resultOf({ names, limit: limit || PI_DEFAULT_LIMIT, timedOut: deadline.aborted, scopePath }, []);
}

/** The files that match, and the directories that match without any of their files doing so. */
async function routesIn(
  { root, walk, matches }: GlobScope,
  options: ListOptions,
  signal: AbortSignal,
): Promise<string[]> {
  const files: string[] = [];
  const holdsMatch = new Map<string, boolean>();
  if (signal.aborted) return files;
  for await (const batch of listFiles(root, { ...walk, ...options, signal })) {
    for (const route of batch) {
      const isMatch = matches(route);
      if (isMatch) files.push(route);
      for (let folder = posix.dirname(route); folder !== "."; folder = posix.dirname(folder)) {
        if (holdsMatch.get(folder) || holdsMatch.get(folder) === isMatch) break;
        holdsMatch.set(folder, isMatch);
      }
    }
  }
  const folders = [...holdsMatch].filter(([folder, held]) => !held && (matches(folder) || matches(`${folder}/`)));
  return [...files, ...folders.map(([folder]) => `${folder}/`)];
}

function resultOf({ names, limit, timedOut, scopePath }: Listing, notices: string[]): ToolResult<FindDetails> {
  const sorted = sortedByDirectory(names, (name) => name);
  const files = sorted.slice(0, truncateHead(sorted.slice(0, limit).join("\n")).outputLines);
  const isCut = files.length < names.length;
  const rows = [
    ...(files.length > 0 ? files : [NOTHING_FOUND]),
    ...(isCut ? [`[Showing ${files.length} of ${names.length}. Narrow the path or the glob.]`] : []),
    ...(timedOut ? ["[Timed out, so the list is incomplete. Narrow the path, or raise timeout.]"] : []),
    ...notices,
  ];
  const details = {
    scopePath,
    fileCount: files.length,
    files,
    ...(isCut && { resultLimitReached: files.length }),
    ...(timedOut && { timedOut }),
  };
  return textResult(rows.join("\n"), details);
}
