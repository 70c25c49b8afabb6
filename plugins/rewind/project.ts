import { existsSync } from "node:fs";
import { join } from "node:path";
import { ancestorsOf } from "atomic-agent/internal";
import { canonicalPath, type ExtensionAPI, type ExtensionContext, UserError } from "atomic-agent/plugin";
import type { Checkpoints } from "./checkpoints.ts";

const WITHOUT_CHECKPOINTS = "/tree moves the conversation without it.";

/** The git work tree that a session runs in. Its checkpoints, and all the code for them, are loaded on first use. */
export class Project {
  readonly #pi: ExtensionAPI;
  #checkpoints: Promise<Checkpoints> | undefined;

  constructor(pi: ExtensionAPI) {
    this.#pi = pi;
  }

  /** Looked up each time, since the user may run `git init` at any moment. */
  get root(): string | undefined {
    return workTreeOf(this.#pi.cwd);
  }

  /** Whether a folder is in this work tree, and not in one of its own. */
  holds(folder: string): boolean {
    return workTreeOf(folder) === this.root;
  }

  /** Does some work with the checkpoints. A failure of their store becomes a UserError. */
  async withCheckpoints(ctx: ExtensionContext, work: (checkpoints: Checkpoints) => Promise<unknown>): Promise<void> {
    this.#checkpoints ??= this.#open(ctx).catch((error: unknown) => {
      this.#checkpoints = undefined;
      throw error;
    });
    const checkpoints = await this.#checkpoints;
    try {
      await work(checkpoints);
    } catch (error) {
      throw checkpoints.store.explain(error);
    }
  }

  async close(): Promise<void> {
    const checkpoints = await this.#checkpoints?.catch(() => undefined);
    await checkpoints?.close();
  }

  async #open({ sessionManager }: ExtensionContext): Promise<Checkpoints> {
    const { root } = this;
    const { cwd, agentDir } = this.#pi;
    if (root === undefined) {
      throw new UserError(
        `Checkpoints need a git work tree, to know which files count, and ${cwd} is not in one. Run git init; ${WITHOUT_CHECKPOINTS}`,
      );
    }
    if (!Bun.which("git")) {
      throw new UserError(`Checkpoints need git, which is not on PATH. Install it; ${WITHOUT_CHECKPOINTS}`);
    }
    const { Checkpoints } = await import("./checkpoints.ts");
    return new Checkpoints({ root, agentDir, sessionFile: sessionManager.getSessionFile() });
  }
}

function workTreeOf(folder: string): string | undefined {
  return ancestorsOf(canonicalPath(folder)).find((ancestor) => existsSync(join(ancestor, ".git")));
}
