import { envFlag } from "../../platform/environment.ts";
import { formatDuration } from "../../render/format.ts";
import { sanitizeStyledRow } from "../../render/sanitize.ts";
import { spread, truncate } from "../../render/text/width.ts";
import type { SessionEvent } from "../../runtime/agent/events.ts";
import type { Terminal } from "../terminal/terminal.ts";
import type { ViewContext } from "../widgets/view-context.ts";
import { Activity, wholeSeconds } from "./activity.ts";

/** How an extension has ordinary work shown. */
interface WorkingOptions {
  message?: string | undefined;
  hidden?: boolean;
  /** Its frames are drawn as they are; none hides it. */
  indicator?: { frames?: readonly string[]; intervalMs?: number } | undefined;
}

export const WAITING = "Waiting for your answer";
/** Two dots in orbit. */
const ORBIT = [..."⠉⠘⠰⢠⣀⡄⠆⠃"];
const STILL = "●";
const ORBIT_INTERVAL_MS = 125;
const CLOCK_INTERVAL_MS = 1000;
const MIN_INTERVAL_MS = 30;
const FLASH_MS = 2500;
const MIN_WIDTH_FOR_KEY_HINT = 60;
/** The user may have turned to something else during a run this long. */
const LONG_RUN_MS = 15_000;

interface StatusHost extends ViewContext {
  terminal: Pick<Terminal, "notify" | "setProgress">;
  /** Asks for a frame in which only this row has changed. */
  requestFrame(): void;
}

/** The row above the dock: what the agent is doing and for how long, or a passing hint. */
export class StatusRow {
  /** A question is open, and the work cannot go on without its answer. */
  isWaiting = false;
  private readonly reducedMotion = envFlag("REDUCED_MOTION") === true;
  private activity = new Activity();
  private working: WorkingOptions = {};
  private hint: { text: string; timer: Timer } | undefined;
  private tick: Timer | undefined;

  constructor(private readonly host: StatusHost) {}

  handleEvent(event: SessionEvent): void {
    const now = performance.now();
    const ranMs = now - (this.activity.startedAt ?? now);
    this.activity.follow(event, now);
    if (event.type === "message_update") return;
    if (event.type === "agent_settled" && !event.aborted && ranMs >= LONG_RUN_MS) {
      this.notifyDesktop(`Finished after ${formatDuration(ranMs)}`);
    }
    this.activityChanged();
  }

  /** Counts a prompt as work from when it is sent, and not only once its run has begun. */
  setPromptPending(prompted: boolean): void {
    this.activity.setPromptPending(prompted, performance.now());
    this.activityChanged();
  }

  /** Forgets the work of a session that has been replaced. */
  reset(): void {
    this.activity = new Activity();
    this.activityChanged();
  }

  /** Sends a terminal notification, unless the user is looking or has turned them off. */
  notifyDesktop(message: string): void {
    if (this.host.settings().terminal.notifications) this.host.terminal.notify(message);
  }

  /** Shows a hint for a moment; undefined takes it away. */
  flash(text: string | undefined, durationMs = FLASH_MS): void {
    clearTimeout(this.hint?.timer);
    this.hint = text ? { text, timer: setTimeout(() => this.flash(undefined), durationMs).unref() } : undefined;
    this.host.requestRender();
  }

  customize(change: WorkingOptions): void {
    this.working = { ...this.working, ...change };
    this.host.requestRender();
  }

  render(width: number, rowsBelow: number, interruptible: boolean): string {
    const { theme, keys } = this.host;
    const flash = this.hint && `  ${theme.fg("muted", sanitizeStyledRow(this.hint.text))}`;
    const left = flash ?? this.describeWork(interruptible);
    if (rowsBelow === 0) return truncate(left, width);
    const key = keys.text("tui.altScreen.bottom");
    const below = theme.fg("accent", `↓ ${rowsBelow.toLocaleString("en")} ${rowsBelow === 1 ? "row" : "rows"} below`);
    return spread(left, below + (key && width >= MIN_WIDTH_FOR_KEY_HINT ? theme.fg("dim", ` · ${key}`) : ""), width);
  }

  private activityChanged(): void {
    const { terminal, settings, requestRender } = this.host;
    terminal.setProgress(this.activity.startedAt !== undefined && settings().terminal.showTerminalProgress);
    requestRender();
  }

  private describeWork(interruptible: boolean): string {
    const { theme, keys } = this.host;
    if (this.isWaiting && this.activity.startedAt !== undefined) return theme.fg("warning", `? ${WAITING}`);
    const { startedAt, isRetrying } = this.activity;
    if (startedAt === undefined || (this.working.hidden && !isRetrying)) return "";
    const now = performance.now();
    const elapsed = now - startedAt;
    const words = sanitizeStyledRow(this.activity.describe(now, this.working.message));
    const stop = interruptible && keys.text("app.interrupt");
    const notes = [elapsed >= 1000 && wholeSeconds(elapsed), stop && `${stop} to stop`].filter(Boolean);
    const text = theme.fg(isRetrying ? "warning" : "muted", words) + theme.fg("dim", ["", ...notes].join(" · "));
    return [this.indicator(elapsed), text].filter(Boolean).join(" ");
  }

  /** Also asks for the frame in which it will next look different. */
  private indicator(elapsed: number): string {
    const { theme, requestFrame } = this.host;
    const { frames, intervalMs = ORBIT_INTERVAL_MS } = this.working.indicator ?? {};
    const moving = !this.reducedMotion && (frames ?? ORBIT).length > 1;
    const interval = moving ? Math.max(MIN_INTERVAL_MS, intervalMs) : CLOCK_INTERVAL_MS;
    clearTimeout(this.tick);
    this.tick = setTimeout(requestFrame, Math.min(CLOCK_INTERVAL_MS, interval - (elapsed % interval))).unref();

    const step = moving ? Math.floor(elapsed / interval) : 0;
    if (frames) return sanitizeStyledRow(frames[step % frames.length] ?? "");
    if (!moving) return theme.fg("accent", STILL);
    const { pulse } = theme.palette;
    const fadeAndRise = [...pulse.toReversed(), ...pulse.slice(1, -1)];
    return theme.fg(fadeAndRise[step % fadeAndRise.length] ?? "accent", ORBIT[step % ORBIT.length] ?? STILL);
  }
}
