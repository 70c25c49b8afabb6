// Finds the errors that a session's changes brought. The server is shown the files as they are and then as they were,
// so neither a cold start nor what others did meanwhile can make an old error look new.

import { basename, dirname, extname } from "node:path";
import type { Client } from "./client.ts";
import type { LanguageServer } from "./language-server.ts";
import { isConfigured, type Problem, problemsOf } from "./problems.ts";
import { readSource, readSources } from "./project.ts";
import { changedNames } from "./symbols.ts";

const MAX_CHANGED_FILES = 100;
const MAX_USERS = 20;
/** Such a file is imported by its folder's name. */
const FOLDER_MODULE = /^(index|__init__|mod)$/;
/** Ways in which two errors are the same one, surest first. An edit may move it, or change a name in its message. */
const LIKENESSES: ((problem: Problem) => string)[] = [
  ({ message, source }) => `${message}\n${source}`,
  ({ message }) => message,
  ({ code, message, source }) => `${code ?? message}\n${source}`,
  ({ code, message, line }) => `${code ?? message}\n${line}`,
];

export class NewErrors {
  /** The text that each file had before the changes that the model has not been told about. */
  private readonly changed = new Map<string, string>();
  /** The errors that each file had then. */
  private readonly before = new Map<string, Problem[]>();
  /** The first that each file was found to have had. A syntax error can hide them for a time. */
  private readonly original = new Map<string, Problem[]>();
  /** Undefined until they are found for the latest change. */
  private users: Promise<string[]> | undefined;
  private changeCount = 0;
  private isRunning = false;
  private found: Problem[] | undefined;

  constructor(private readonly server: LanguageServer) {}

  noteChange(path: string, before: string): void {
    if (!this.changed.has(path) && this.changed.size < MAX_CHANGED_FILES) this.changed.set(path, before);
    [this.users, this.found] = [undefined, undefined];
    this.changeCount++;
  }

  /** Errors that came late are checked again, since they may be mended by now. A busy server is not waited for. */
  async check(): Promise<void> {
    if (this.isRunning || this.changed.size === 0 || this.found?.length === 0) return;
    [this.isRunning, this.found] = [true, undefined];
    const changeCount = this.changeCount;
    const found = await this.server.use((client) => this.compare(client)).catch(() => []);
    [this.isRunning, this.found] = [false, changeCount === this.changeCount ? found : undefined];
  }

  /** Nothing until a check has ended. */
  take(): Problem[] {
    const found = this.found;
    if (found) for (const map of [this.changed, this.before]) map.clear();
    this.found = undefined;
    return found ?? [];
  }

  private async compare(client: Client): Promise<Problem[]> {
    const changed = new Map(this.changed);
    this.users ??= this.usersOf(client, changed);
    client.show(readSources([...changed.keys(), ...(await this.users)]));
    const suspects = new Map<string, Problem[]>();
    for (const [path, problems] of await problemsOf(client)) {
      const unknown = without(problems, this.original.get(path) ?? []);
      if (unknown.length > 0 && (await isConfigured(client, path))) suspects.set(path, problems);
    }
    // Most changes break nothing, and need no look back.
    const unchecked = [...suspects.keys()].filter((path) => !this.before.has(path));
    if (unchecked.length > 0) {
      client.show(new Map([...readSources(unchecked), ...changed]));
      for (const [path, problems] of await problemsOf(client)) {
        this.before.set(path, problems);
        if (!this.original.has(path)) this.original.set(path, problems);
      }
    }
    return [...suspects].flatMap(([path, problems]) => {
      const notOriginal = new Set(without(problems, this.original.get(path) ?? []));
      return without(problems, this.before.get(path) ?? problems).filter((problem) => notOriginal.has(problem));
    });
  }

  /** The files that name a changed file, or something that changed in it. */
  private async usersOf(client: Client, changed: ReadonlyMap<string, string>): Promise<string[]> {
    client.show(changed);
    const paths = [...changed.keys()];
    const names = await Promise.all(paths.map((path) => changedNames(client, path, readSource(path) ?? "")));
    const modules = paths.map((path) => {
      const stem = basename(path, extname(path));
      return FOLDER_MODULE.test(stem) ? basename(dirname(path)) : stem;
    });
    const users = await this.server.files.mentioning([...modules, ...names.flat()], paths[0] ?? "");
    return users.filter((path) => !changed.has(path)).slice(0, MAX_USERS);
  }
}

/** Each old error cancels at most one. */
function without(problems: readonly Problem[], old: readonly Problem[]): Problem[] {
  let [left, unmatched] = [[...problems], [...old]];
  for (const keyOf of LIKENESSES) {
    const byKey = Map.groupBy(unmatched, keyOf);
    left = left.filter((problem) => !byKey.get(keyOf(problem))?.pop());
    unmatched = [...byKey.values()].flat();
  }
  return left;
}
