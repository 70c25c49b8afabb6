// Outside a chat, a run's tasks are the children of a session that is made for the purpose and never prompted.

import { existsSync } from "node:fs";
import { type SubcommandContext, type SubcommandSession, UserError } from "atomic-agent/plugin";
import { Catalog, type ImportedFiles } from "../catalog/catalog.ts";
import type { Launch } from "../engine/records.ts";
import type { RunEnvironment } from "../execution/execution.ts";

export class Project implements AsyncDisposable {
  readonly catalog: Catalog;
  readonly #session: SubcommandSession;

  private constructor(catalog: Catalog, session: SubcommandSession) {
    this.catalog = catalog;
    this.#session = session;
  }

  static async open(host: SubcommandContext, cwd: string, args: string[], imported?: ImportedFiles): Promise<Project> {
    if (!existsSync(cwd)) {
      throw new UserError(`The run's directory, ${cwd}, is not on this machine. Check it out there.`);
    }
    const session = await host.startSession({ cwd, args });
    try {
      return new Project(await Catalog.load(session.pi, imported), session);
    } catch (error) {
      await session[Symbol.asyncDispose]();
      throw error;
    }
  }

  environmentFor(launch: Launch, warn: (message: string) => void): RunEnvironment {
    return {
      definition: this.catalog.definitionFor(launch, warn),
      config: this.catalog.config,
      tasks: this.#session.ctx.tasks,
    };
  }

  [Symbol.asyncDispose](): PromiseLike<void> {
    return this.#session[Symbol.asyncDispose]();
  }
}
