import type { Failure } from "./stream.ts";

/** The shape of the `retry` settings. */
export interface RetryPolicy {
  enabled: boolean;
  maxRetries: number;
  baseDelayMs: number;
  /** The doubling stops here. */
  maxAgentDelayMs: number;
  /** A server that asks for a longer wait than this is not waited for; 0 accepts any wait. */
  provider: { maxRetryDelayMs: number };
}

/** How long to wait before retry number `attempt`, counted from 1; undefined means give up. */
export function retryDelay(policy: RetryPolicy, failure: Failure, attempt: number): number | undefined {
  if (!policy.enabled || failure.kind !== "transient" || attempt > policy.maxRetries) return undefined;
  const backoff = Math.min(policy.baseDelayMs * 2 ** (attempt - 1), policy.maxAgentDelayMs);
  const requested = failure.retryAfterMs ?? 0;
  const { maxRetryDelayMs } = policy.provider;
  if (maxRetryDelayMs > 0 && requested > maxRetryDelayMs) return undefined;
  return Math.max(backoff, requested);
}
