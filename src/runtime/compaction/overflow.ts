import { inputTokensOf } from "../../providers/cost.ts";
import { toolCallsOf } from "../../providers/messages.ts";
import type { Completion } from "../../providers/stream.ts";
import type { Limits } from "./context-size.ts";

/** An `overflow` is certainly the context's fault. An answer `cut-short` of its output limit probably is. */
type OverflowKind = "overflow" | "cut-short";

const FULL_SHARE = 0.99;

/** Servers do not all refuse a request that is too long: some truncate it, or answer with what room is left. */
export function overflowKindOf({ message, failure }: Completion, { window, model }: Limits): OverflowKind | undefined {
  if (failure) return failure.kind === "overflow" ? "overflow" : undefined;
  const { stopReason, usage } = message;
  if (stopReason === "stop") return inputTokensOf(usage) > window ? "overflow" : undefined;
  if (stopReason !== "length") return undefined;
  if (usage.output === 0 && inputTokensOf(usage) >= window * FULL_SHARE) return "overflow";
  // A call that was cut is answered with an error, which tells the model more than a second try would.
  return usage.output < model.maxTokens && toolCallsOf(message).length === 0 ? "cut-short" : undefined;
}
