// One Markdown file for each task: a JSON object, a blank line, then the body.

import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { replaceFile } from "../../platform/atomic-write.ts";
import { envSetting } from "../../platform/environment.ts";
import { UserError } from "../../platform/errors.ts";
import { withFileLock } from "../../platform/file-lock.ts";
import { projectDir, resolvePath } from "../../platform/paths.ts";
import { readTextFile } from "../../platform/text-file.ts";
import type { Todo } from "../details.ts";

/** Fields that another program added are kept. */
const headSchema = z.looseObject({
  title: z.string().default(""),
  tags: z.array(z.string()).default([]),
  status: z.string().default("open"),
  created_at: z.string().default(""),
  assigned_to_session: z.string().optional(),
});

export class TodoStore {
  private readonly chosen = envSetting("TODO_PATH");
  readonly directory: string;

  constructor(cwd: string) {
    this.directory = this.chosen ? resolvePath(this.chosen, cwd) : join(projectDir(cwd), "todos");
  }

  ids(): string[] {
    const names = existsSync(this.directory) ? readdirSync(this.directory) : [];
    return names.filter((name) => /^[0-9a-f]{8}\.md$/.test(name)).map((name) => name.slice(0, -".md".length));
  }

  get(id: string): Todo {
    const text = readTextFile(this.pathOf(id));
    if (text === undefined) throw new UserError(`TODO-${id} does not exist. Use list-all to see the ids.`);
    const [head = "", body = ""] = text.trimStart().split(/\n[ \t]*\n(.*)/s);
    try {
      return { ...headSchema.parse(JSON.parse(head)), id, body: body.trimEnd() };
    } catch {
      throw new UserError(
        `${this.pathOf(id)} must start with a JSON object of the task's fields and a blank line. Repair it.`,
      );
    }
  }

  put({ id, body, ...head }: Todo): void {
    const ignoreFile = join(this.directory, ".gitignore");
    if (!this.chosen && !existsSync(ignoreFile)) replaceFile(ignoreFile, "*\n");
    replaceFile(this.pathOf(id), `${JSON.stringify({ id, ...head }, null, 2)}\n\n${body && `${body}\n`}`);
  }

  remove(id: string): void {
    rmSync(this.pathOf(id));
  }

  /** Runs `work` on the task as it is stored, while no other session may change it. */
  withLocked<T>(id: string, work: (todo: Todo) => T): Promise<T> {
    this.get(id);
    return withFileLock(join(this.directory, id), () => work(this.get(id)));
  }

  private pathOf(id: string): string {
    return join(this.directory, `${id}.md`);
  }
}
