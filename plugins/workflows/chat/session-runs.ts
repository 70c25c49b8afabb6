import {
  type ExtensionAPI,
  type ExtensionContext,
  messageOf,
  showPanel,
  type Task,
  truncateHead,
  UserError,
  type WorkRow,
} from "atomic-agent/plugin";
import { Catalog, type ImportedFiles } from "../catalog/catalog.ts";
import { runsDirectory } from "../catalog/config.ts";
import type { Launch, Resumption } from "../engine/records.ts";
import type { OpenEnvironment } from "../execution/execution.ts";
import type { GateResponse } from "../runs/answers.ts";
import { describeRun } from "../runs/describe.ts";
import { LocalStore } from "../runs/local-store.ts";
import type { Run } from "../runs/run.ts";
import { type RunView, shortId } from "../runs/view.ts";
import { NOTICE_TYPE, type NoticeDetails } from "./cards.ts";
import { type Ask, FollowedRun } from "./followed-run.ts";
import { askOpenQuestions } from "./questions.ts";
import { runRow } from "./rows.ts";

const NOTICE_LEAD_IN = "This notice is from a workflow, not from the user.";

/** Who set a run going. The model is given a turn when its own runs stop; the user's are only noted. */
export type StartedBy = "model" | "user";

interface Going {
  starter: StartedBy;
  /** Pauses a run that is being waited for. */
  signal?: AbortSignal;
  resumption?: Resumption;
}

/** The runs that one session has set going: it executes them, shows them, and reports how they end. */
export class SessionRuns {
  readonly store: LocalStore;
  readonly #pi: ExtensionAPI;
  readonly #ctx: ExtensionContext;
  readonly #imported: ImportedFiles = new Map();
  readonly #followed = new Map<string, FollowedRun>();
  /** How each of those that have stopped was left. */
  readonly #stopped = new Map<string, RunView>();
  #latestId: string | undefined;
  #closed = false;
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

  /** Those at work, then those that have stopped. */
  get recent(): RunView[] {
    return [...this.current, ...this.#stopped.values().filter(({ id }) => !this.#followed.has(id))];
  }

  catalog({ reload = false } = {}): Promise<Catalog> {
    if (reload) this.#imported.clear();
    return Catalog.load(this.#pi, this.#imported);
  }

  /** With no `reference`, the one run that is under way here, or else the last that was. */
  find(reference: string): Promise<Run> {
    const underWay = [...this.#followed.keys()];
    const implied = underWay.length > 1 ? undefined : (underWay[0] ?? this.#latestId);
    const id = reference || implied;
    if (!id) throw new UserError("Give the id of a run, or its first 8 characters. /workflows lists them.");
    return this.store.find(id);
  }

  liveView(id: string): RunView | undefined {
    return this.#followed.get(id)?.view();
  }

  agentOf(id: string, sessionFile: string): Task | undefined {
    return this.#followed.get(id)?.agentOf(sessionFile);
  }

  /** With nobody at the screen these wait for the run, and give how it ended. Otherwise they give it as it starts. */
  async start(launch: Launch, starter: StartedBy, signal?: AbortSignal): Promise<RunView> {
    return this.#setGoing(await this.store.create(launch), { starter, signal });
  }

  async resume(run: Run, resumption: Resumption, starter: StartedBy, signal?: AbortSignal): Promise<RunView> {
    if (run.launch.cwd !== this.#pi.cwd) {
      throw new UserError(
        `Run ${shortId(run.id)} belongs to ${run.launch.cwd}. Use: atomic workflow resume ${shortId(run.id)}`,
      );
    }
    if (this.#followed.has(run.id)) return run.view();
    await run.release(resumption);
    return this.#setGoing(run, { starter, signal, resumption });
  }

  async answer(run: Run, answer: GateResponse, stageId: string | undefined, starter: StartedBy): Promise<void> {
    const ready = await run.answer(answer, stageId);
    if (ready && run.launch.cwd === this.#pi.cwd) await this.resume(run, {}, starter);
  }

  async pause(run: Run): Promise<void> {
    await (this.#followed.get(run.id)?.drop() ?? run.pause());
  }

  async quit(run: Run): Promise<void> {
    await run.quit();
    await this.#followed.get(run.id)?.done;
  }

  async confirmLeaving(title = "Leave this session?"): Promise<{ cancel: true } | undefined> {
    const { mode, ui } = this.#ctx;
    const names = this.current.filter(({ live }) => live).map(({ name }) => name);
    if (mode !== "tui" || names.length === 0) return undefined;
    const leave = await ui.confirm(title, `That pauses ${names.join(", ")}. /workflows can resume it.`);
    return leave ? undefined : { cancel: true };
  }

  /** Pauses what is at work, so that a later session can resume it. */
  async close(): Promise<void> {
    this.#closed = true;
    const stopping: Promise<RunView>[] = [];
    for (const [id, followed] of [...this.#followed]) {
      this.#pi.warn(`A workflow is unfinished. Continue with: /workflow resume ${shortId(id)}`);
      stopping.push(followed.drop("Its session ended."));
    }
    await Promise.allSettled(stopping);
    await this.store[Symbol.asyncDispose]();
  }

  async #setGoing(run: Run, { starter, signal, resumption }: Going): Promise<RunView> {
    const { hasUI } = this.#ctx;
    const warn = (message: string): void => this.#pi.warn(`Workflow ${run.launch.name}: ${message}`);
    const ask: Ask = (view, settled) => void this.#ask(run, view, settled).catch((error) => warn(messageOf(error)));
    const followed = new FollowedRun(
      run,
      { openEnvironment: this.#openEnvironment, warn, resumption },
      hasUI ? ask : undefined,
    );
    this.#followed.set(run.id, followed);
    this.#showPanel();
    const done = followed.done.finally(() => this.#forget(run));
    if (!hasUI) {
      signal?.addEventListener("abort", () => void followed.drop());
      const view = await done;
      // The model learns of its own runs from its tool's result.
      if (starter === "user") this.#announce(view, starter);
      return view;
    }
    done.then((view) => this.#announce(view, starter)).catch((error) => warn(`It has stopped. ${messageOf(error)}`));
    return { ...(await run.view()), status: "running", reason: undefined };
  }

  readonly #openEnvironment: OpenEnvironment = async (launch, warn) => {
    const catalog = await this.catalog();
    return { definition: catalog.definitionFor(launch, warn), config: catalog.config, tasks: this.#ctx.tasks };
  };

  async #ask(run: Run, view: RunView, settled: AbortSignal): Promise<void> {
    const { ui, mode } = this.#ctx;
    // In the terminal a dialog would take keys that were meant for the editor, and might approve something.
    if (mode === "tui") ui.notify(`Workflow ${view.name} has a question. F2 to answer.`, "warning");
    else await askOpenQuestions(ui, view, (answer, id) => run.answer(answer, id), { signal: settled });
  }

  #showPanel(): void {
    if (this.#panel) return;
    this.#panel = new AbortController();
    const rows = (): WorkRow[] => this.current.map((view) => runRow(view, (file) => this.agentOf(view.id, file)));
    void showPanel(this.#ctx, { key: "workflows", rows, hint: "F2 to watch or answer a workflow" }, this.#panel.signal);
  }

  #forget({ id }: Run): void {
    this.#followed.delete(id);
    this.#latestId = id;
    if (this.#followed.size > 0) return;
    this.#panel?.abort();
    this.#panel = undefined;
  }

  #announce(view: RunView, starter: StartedBy): void {
    // A run that is still live has been taken up by another process, which will report it.
    if (this.#closed || view.live) return;
    const { id, name, status, reason, outputs } = view;
    this.#stopped.set(id, view);
    const details: NoticeDetails = { heading: `Workflow ${name} ${status}`, id, name, status, reason, outputs };
    const triggerTurn = starter === "model" && ["completed", "skipped", "failed", "blocked"].includes(status);
    const { content: report, truncated } = truncateHead(describeRun(view));
    const content = `${NOTICE_LEAD_IN}\n\n${report}${truncated ? "\n[Truncated. Use action status for all of it.]" : ""}`;
    this.#pi.sendMessage({ customType: NOTICE_TYPE, content, display: true, details }, { triggerTurn });
  }
}
