import { formatDuration, plural, requirePrice } from "atomic-agent/internal";
import { type ExtensionAPI, type ExtensionContext, messageOf, type ResultPatch } from "atomic-agent/plugin";

/** How long stopped children have to report, before a script exits without them. */
const WIND_DOWN_MS = 2_000;

export interface Limits {
  turns: number | undefined;
  dollars: number | undefined;
  ms: number | undefined;
}

/** What a session and all its children may still spend. When it runs out, they all stop. */
export class Budget {
  #owner: { limits: Limits; pi: ExtensionAPI; ctx: ExtensionContext } | undefined;
  readonly #members = new Set<ExtensionContext>();
  #turns = 0;
  #dollars = 0;
  #timer: Timer | undefined;
  #ending: ResultPatch | undefined;

  /** A script has one budget for all its prompts. A person has a new one for each. */
  open(limits: Limits, pi: ExtensionAPI, ctx: ExtensionContext): void {
    this.#owner = { limits, pi, ctx };
    pi.on("session_shutdown", () => clearTimeout(this.#timer));
    if (isScript(ctx)) this.#restart();
    else pi.on("input", ({ source }) => (source !== "extension" && ctx.isIdle() ? this.#restart() : undefined));
  }

  join(pi: ExtensionAPI, ctx: ExtensionContext): void {
    if (!this.#owner) return;
    const { limits } = this.#owner;
    this.#members.add(ctx);
    pi.on("session_shutdown", () => void this.#members.delete(ctx));
    pi.on("turn_start", () => {
      const ending = this.#ending ?? this.#obstacle(limits, ctx);
      if (ending) this.#stop(ending);
      else this.#turns++;
    });
    pi.on("message_end", ({ message }) => {
      if ("usage" in message) this.#dollars += message.usage?.cost.total ?? 0;
    });
    pi.on("session_compact", ({ compactionEntry }) => {
      this.#dollars += compactionEntry.usage?.cost.total ?? 0;
    });
  }

  #restart(): void {
    this.#turns = 0;
    this.#dollars = 0;
    this.#ending = undefined;
    clearTimeout(this.#timer);
    const ms = this.#owner?.limits.ms;
    if (ms) this.#timer = setTimeout(() => this.#stop(reached("--max-time", formatDuration(ms))), ms).unref();
  }

  /** Why this session may not make another request. A fallback or a child may bring a model with no price. */
  #obstacle({ turns, dollars }: Limits, { model }: ExtensionContext): ResultPatch | undefined {
    if (turns && this.#turns >= turns) return reached("--max-turns", plural(turns, "request"));
    if (!dollars) return undefined;
    try {
      if (model) requirePrice(model, "--max-cost");
    } catch (error) {
      return { status: "error", reason: messageOf(error) };
    }
    return this.#dollars >= dollars ? reached("--max-cost", `$${Number(this.#dollars.toFixed(4))}`) : undefined;
  }

  #stop(ending: ResultPatch): void {
    const isFirst = !this.#ending;
    this.#ending = ending;
    const working = [...this.#members].filter((member) => !member.isIdle());
    for (const member of working) {
      member.setResult(ending);
      member.abort();
    }
    if (!isFirst || !this.#owner) return;
    const { pi, ctx } = this.#owner;
    // A person whose agent has finished has nothing to be told.
    if (ctx.isIdle() && (isScript(ctx) || working.length > 0)) {
      // This starts a run that is stopped before its request, so that there is a result to say why.
      pi.sendMessage({ customType: "limit", content: ending.reason ?? "", display: false }, { triggerTurn: true });
    }
    clearTimeout(this.#timer);
    if (isScript(ctx)) this.#timer = setTimeout(() => ctx.shutdown(), WIND_DOWN_MS);
  }
}

function isScript({ mode }: ExtensionContext): boolean {
  return mode === "print" || mode === "json";
}

function reached(flag: string, amount: string): ResultPatch {
  return { status: "limit", reason: `${flag} stopped the run after ${amount}. Continue the session to go on.` };
}
