import { canonicalPath, type ExtensionAPI, type ExtensionContext } from "atomic-agent/plugin";
import type { Checkpoints } from "./checkpoints.ts";
import { canScan, workTreeOf } from "./locate.ts";

/** The git work tree, or else the folder, that a session runs in. Its checkpoints are loaded on first use. */
export class Project {
  readonly #pi: ExtensionAPI;
  #checkpoints: Promise<Checkpoints> | undefined;

  constructor(pi: ExtensionAPI) {
    this.#pi = pi;
  }

  /** Looked up each time, since the user may run `git init` at any moment. */
  get isScanned(): boolean {
    return canScan(this.#pi.cwd);
  }

  /** Whether a path is in this work tree, and not in one of its own. */
  holds(path: string): boolean {
    return path === this.#pi.cwd || workTreeOf(path) === workTreeOf(this.#pi.cwd);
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
    const { Checkpoints } = await import("./checkpoints.ts");
    return new Checkpoints({
      root: this.#root,
      agentDir: this.#pi.agentDir,
      sessionFile: sessionManager.getSessionFile(),
    });
  }

  get #root(): string {
    return workTreeOf(this.#pi.cwd) ?? canonicalPath(this.#pi.cwd);
  }
}
