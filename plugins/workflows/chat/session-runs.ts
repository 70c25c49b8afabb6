import {
  type ExtensionAPI,
  type ExtensionContext,
  messageOf,
  showPanel,
  type Task,
  truncateHead,
  UserError,
} from "atomic-agent/plugin";
import { Catalog, type ImportedFiles } from "../catalog/catalog.ts";
import { runsDirectory } from "../catalog/config.ts";
import type { Launch, Resumption } from "../engine/records.ts";
import type { Workbench } from "../execution/execution.ts";
import { LocalDrive } from "../execution/local-drive.ts";
import type { Answer } from "../runs/answers.ts";
import { describeRun, describeStanding } from "../runs/describe.ts";
import { LocalStore } from "../runs/local-store.ts";
import type { Run } from "../runs/run.ts";
import { type RunView, shortId } from "../runs/view.ts";
import { NOTICE_TYPE, type NoticeDetails } from "./cards.ts";
import { askOpenQuestions } from "./questions.ts";
import { runRow } from "./rows.ts";

/** How often a parked run is looked at, since its question may be answered from another terminal. */
const PARKED_POLL_MS = 500;
const NOTICE_LEAD_IN = "This notice is from a workflow, not from the user.";

/** Who set a run going. The model is given a turn when its own runs stop; the user's are only noted. */
export type Starter = "model" | "user";

interface Followed {
  drive: LocalDrive;
  /** The run as its last drive left it, while it waits for an answer. */
  parked?: RunView;
  done: Promise<RunView>;
}

/** The runs that one session has set going: it executes them, shows them, and reports how they end. */
export class SessionRuns {
  readonly store: LocalStore;
  readonly #pi: ExtensionAPI;
  readonly #ctx: ExtensionContext;
  readonly #imported: ImportedFiles = new Map();
  readonly #followed = new Map<string, Followed>();
  readonly #closing = new AbortController();
  #panel: AbortController | undefined;

  constructor(pi: ExtensionAPI, ctx: ExtensionContext) {
    this.#pi = pi;
    this.#ctx = ctx;
    this.store = new LocalStore(runsDirectory(pi.agentDir), (message) => pi.warn(message));
  }

  /** Those that are at work, or that wait for an answer. */
  get current(): RunView[] {
    return [...this.#followed.keys()].flatMap((id) => this.liveView(id) ?? []);
  }

  catalog({ reload = false } = {}): Promise<Catalog> {
    if (reload) this.#imported.clear();
    return Catalog.load(this.#pi, this.#imported);
  }

  liveView(id: string): RunView | undefined {
    const followed = this.#followed.get(id);
    return followed?.parked ?? followed?.drive.view();
  }

  agentOf(id: string, sessionFile: string): Task | undefined {
    return this.#followed.get(id)?.drive.agentOf(sessionFile);
  }

  /** With nobody at the screen these wait for the run, and give how it ended. Otherwise they give it as it starts. */
  async start(launch: Launch, starter: Starter, signal?: AbortSignal): Promise<RunView> {
    return this.#setGoing(await this.store.create(launch), starter, signal);
  }

  async resume(run: Run, resumption: Resumption, starter: Starter, signal?: AbortSignal): Promise<RunView> {
    if (run.launch.cwd !== this.#pi.cwd) {
      throw new UserError(
        `Run ${shortId(run.id)} belongs to ${run.launch.cwd}. Use: atomic workflow resume ${shortId(run.id)}`,
      );
    }
    if (this.#followed.has(run.id)) return run.view();
    await run.release(resumption);
    return this.#setGoing(run, starter, signal, resumption);
  }

  async answer(run: Run, answer: Answer, stageId: string | undefined, starter: Starter): Promise<void> {
    const ready = await run.answer(answer, stageId);
    if (ready && run.launch.cwd === this.#pi.cwd) await this.resume(run, {}, starter);
  }

  async pause(run: Run): Promise<void> {
    const followed = this.#followed.get(run.id);
    await (followed && !followed.parked ? followed.drive.pause() : run.pause());
  }

  async quit(run: Run): Promise<void> {
    await run.quit();
    await this.#followed.get(run.id)?.done;
  }

  /** Pauses what is at work, so that a later session can resume it. */
  async close(): Promise<void> {
    this.#closing.abort();
    this.#panel?.abort();
    const followed = [...this.#followed.values()];
    await Promise.allSettled(followed.flatMap(({ drive, done }) => [drive.pause("Its session ended."), done]));
    await this.store[Symbol.asyncDispose]();
  }

  async #setGoing(run: Run, starter: Starter, signal?: AbortSignal, resumption?: Resumption): Promise<RunView> {
    const ended = Promise.withResolvers<RunView>();
    const followed: Followed = { drive: this.#drive(run, resumption), done: ended.promise };
    this.#followed.set(run.id, followed);
    this.#showPanel();
    ended.resolve(this.#follow(run, followed).finally(() => this.#forget(run)));
    if (!this.#ctx.hasUI) {
      signal?.addEventListener("abort", () => void followed.drive.pause());
      return followed.done;
    }
    followed.done.then(
      (view) => this.#announce(view, starter),
      (error) => this.#pi.warn(`Run ${shortId(run.id)} has stopped: ${messageOf(error)}`),
    );
    return { ...(await run.view()), status: "running", reason: undefined };
  }

  #drive(run: Run, resumption?: Resumption): LocalDrive {
    const openWorkbench = async (launch: Launch, warn: (message: string) => void): Promise<Workbench> => {
      const catalog = await this.catalog();
      const definition = catalog.definitionFor(launch, warn);
      return { definition, config: catalog.config, tasks: this.#ctx.tasks };
    };
    const warn = (message: string): void => this.#pi.warn(`Workflow ${run.launch.name}: ${message}`);
    return new LocalDrive(run, { openWorkbench, warn, resumption });
  }

  /** Sees a run through its questions, until it stops for another reason. */
  async #follow(run: Run, followed: Followed): Promise<RunView> {
    for (;;) {
      const view = await followed.drive.done;
      if (view.status !== "awaiting_input" || view.live || !this.#ctx.hasUI || this.#closing.signal.aborted)
        return view;
      followed.parked = view;
      await this.#awaitAnswer(run, view);
      if (this.#closing.signal.aborted) return view;
      followed.parked = undefined;
      followed.drive = this.#drive(run);
    }
  }

  async #awaitAnswer(run: Run, view: RunView): Promise<void> {
    const { ui, mode } = this.#ctx;
    const settled = new AbortController();
    // In the terminal a dialog would take keys that were meant for the editor, and might approve something.
    if (mode === "tui") ui.notify(`${describeStanding(view)}\nF2 to answer.`, "warning");
    else
      askOpenQuestions(ui, view, (answer, id) => run.answer(answer, id), settled.signal).catch((error) =>
        this.#pi.warn(messageOf(error)),
      );
    while (!this.#closing.signal.aborted && (await run.isParked())) await Bun.sleep(PARKED_POLL_MS);
    settled.abort();
  }

  #showPanel(): void {
    if (this.#panel) return;
    this.#panel = new AbortController();
    const rows = () => this.current.map((view) => runRow(view, (file) => this.agentOf(view.id, file)));
    void showPanel(this.#ctx, { key: "workflows", rows, hint: "F2 to watch, answer or pause" }, this.#panel.signal);
  }

  #forget({ id }: Run): void {
    this.#followed.delete(id);
    if (this.#followed.size > 0) return;
    this.#panel?.abort();
    this.#panel = undefined;
  }

  #announce(view: RunView, starter: Starter): void {
    // A run that is still live has been taken up by another process, which will report it.
    if (this.#closing.signal.aborted || view.live) return;
    const { id, name, status, reason, outputs } = view;
    const details: NoticeDetails = { id, name, status, reason, outputs };
    const triggerTurn = starter === "model" && ["completed", "skipped", "failed", "blocked"].includes(status);
    const { content: report, truncated } = truncateHead(describeRun(view));
    const content = `${NOTICE_LEAD_IN}\n\n${report}${truncated ? "\n[Cut short. The action status gives all of it.]" : ""}`;
    this.#pi.sendMessage({ customType: NOTICE_TYPE, content, display: true, details }, { triggerTurn });
  }
}
