import { panelWhileBusy } from "atomic-agent/internal";
import {
  type ExtensionAPI,
  type ExtensionContext,
  messageOf,
  type Task,
  truncateHead,
  UserError,
} from "atomic-agent/plugin";
import { Catalog, type ImportedFiles } from "../catalog/catalog.ts";
import { runsDirectory } from "../catalog/config.ts";
import type { Launch, Resumption } from "../engine/records.ts";
import { LocalRunner } from "../execution/local-runner.ts";
import type { GateResponse } from "../runs/answers.ts";
import { describeRun } from "../runs/describe.ts";
import type { Run } from "../runs/run.ts";
import { LocalStore } from "../runs/stores.ts";
import { type RunView, shortId } from "../runs/view.ts";
import { NOTICE_TYPE, type NoticeDetails } from "./cards.ts";
import { askOpenQuestions } from "./questions.ts";
import { runRow } from "./rows.ts";

const NOTICE_LEAD_IN = "This notice is from a workflow, not from the user.";

/** The model's tool call that sets a run going. The model gets a turn when its own runs stop; the user's are only noted. */
interface ModelCall {
  /** Pauses a run that is being waited for. */
  signal?: AbortSignal;
}

/** The runs that one session has set going: it executes them, shows them, and reports how they end. */
export class SessionRuns {
  readonly store: LocalStore;
  /** The agents at work, by their session file. */
  readonly agents = new Map<string, Task>();
  /** How each run that has stopped was left. */
  readonly stopped = new Map<string, RunView>();
  private readonly runners = new Map<string, LocalRunner>();
  private readonly imported: ImportedFiles = new Map();
  private readonly showPanel = panelWhileBusy({
    key: "workflows",
    rows: () => this.current.map((view) => runRow(view, this.agents)),
    hint: "F2 to watch or answer a workflow",
  });
  private latestId: string | undefined;
  private isShutDown = false;

  constructor(
    readonly pi: ExtensionAPI,
    private readonly ctx: ExtensionContext,
  ) {
    this.store = new LocalStore(runsDirectory(pi.agentDir), (message) => pi.warn(message));
  }

  /** Those that are at work, or that wait for an answer. */
  get current(): RunView[] {
    return [...this.runners.values()].flatMap((runner) => runner.view() ?? []);
  }

  catalog({ reload = false } = {}): Promise<Catalog> {
    if (reload) this.imported.clear();
    return Catalog.load(this.pi, this.imported);
  }

  /** With no `reference`, the one run that is under way here, or else the last that was. */
  find(reference: string): Promise<Run> {
    const [only = this.latestId, rival] = this.runners.keys();
    const id = reference || (rival ? undefined : only);
    if (!id) throw new UserError("Give the id of a run, or its first 8 characters. /workflows lists them.");
    return this.store.find(id);
  }

  liveView(id: string): RunView | undefined {
    return this.runners.get(id)?.view();
  }

  /** With nobody at the screen these wait for the run, and give how it ended. Otherwise they give it as it starts. */
  async start(launch: Launch, call?: ModelCall): Promise<RunView> {
    return this.setGoing(await this.store.create(launch), undefined, call);
  }

  async resume(run: Run, resumption: Resumption, call?: ModelCall): Promise<RunView> {
    const id = shortId(run.id);
    if (run.launch.cwd !== this.pi.cwd) {
      throw new UserError(`Run ${id} belongs to ${run.launch.cwd}. Use: atomic workflow resume ${id}`);
    }
    if (this.runners.has(run.id)) return run.view();
    await run.release(resumption);
    return this.setGoing(run, resumption, call);
  }

  async answer(run: Run, answer: GateResponse, stageId?: string, call?: ModelCall): Promise<void> {
    const ready = await run.answer(answer, stageId);
    if (ready && run.launch.cwd === this.pi.cwd) await this.resume(run, {}, call);
  }

  async pause(run: Run): Promise<void> {
    await (this.runners.get(run.id)?.pause() ?? run.pause());
  }

  async quit(run: Run): Promise<void> {
    await run.quit();
    await this.runners.get(run.id)?.done;
  }

  /** Pauses what is at work, so that a later session can resume it. */
  async shutdown(): Promise<void> {
    this.isShutDown = true;
    for (const id of this.runners.keys()) {
      this.pi.warn(`A workflow is unfinished. Continue with: /workflow resume ${shortId(id)}`);
    }
    await Promise.allSettled(this.runners.values().map((runner) => runner.pause("Its session ended.")));
    await this.store[Symbol.asyncDispose]();
  }

  private async setGoing(run: Run, resumption: Resumption | undefined, call: ModelCall | undefined): Promise<RunView> {
    const { ctx, agents } = this;
    const warn = (message: string): void => this.pi.warn(`Workflow ${run.launch.name}: ${message}`);
    const runner = new LocalRunner(run, {
      openProject: async () => ({ catalog: await this.catalog(), tasks: ctx.tasks, agents }),
      ask: ctx.hasUI
        ? (view, settled) => this.ask(run, view, settled).catch((error) => warn(messageOf(error)))
        : undefined,
      warn,
      resumption,
    });
    this.runners.set(run.id, runner);
    this.stopped.delete(run.id);
    const done = runner.done.finally(() => {
      this.runners.delete(run.id);
      this.latestId = run.id;
    });
    void this.showPanel(ctx, done);
    if (!ctx.hasUI) {
      call?.signal?.addEventListener("abort", () => void runner.pause());
      const view = await done;
      // The model learns of its own runs from its tool's result.
      if (!call) this.announce(view, call);
      return view;
    }
    done.then((view) => this.announce(view, call)).catch((error) => warn(`It has stopped. ${messageOf(error)}`));
    return { ...(await run.view()), status: "running", reason: undefined };
  }

  private async ask(run: Run, view: RunView, settled: AbortSignal): Promise<void> {
    const { ui, mode } = this.ctx;
    // In the terminal a dialog would take keys that were meant for the editor, and might approve something.
    if (mode === "tui") ui.notify(`Workflow ${view.name} has a question. F2 to answer.`, "warning");
    else await askOpenQuestions(ui, view, (answer, id) => run.answer(answer, id), { signal: settled });
  }

  private announce(view: RunView, call: ModelCall | undefined): void {
    // A run that is still live has been taken up by another process, which will report it.
    if (this.isShutDown || view.live) return;
    const { id, name, status, reason, outputs } = view;
    this.stopped.set(id, view);
    const details: NoticeDetails = { heading: `Workflow ${name} ${status}`, id, name, status, reason, outputs };
    const triggerTurn = call !== undefined && ["completed", "skipped", "failed", "blocked"].includes(status);
    const { content: report, truncated } = truncateHead(describeRun(view));
    const content = `${NOTICE_LEAD_IN}\n\n${report}${truncated ? "\n[Truncated. Use action status for all of it.]" : ""}`;
    this.pi.sendMessage({ customType: NOTICE_TYPE, content, display: true, details }, { triggerTurn });
  }
}
