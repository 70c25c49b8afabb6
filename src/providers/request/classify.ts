// Reads a provider's report of a failure. Every vendor words these in its own way, and many give no code.

import { tryOr } from "../../platform/errors.ts";
import { isJsonObject, objectOf } from "../../platform/json-file.ts";
import type { Failure } from "../stream.ts";
import type { ProviderError } from "./errors.ts";

/** A limit that lasts this long is a spent quota, whatever the server calls it. */
const QUOTA_WAIT_MS = 3_600_000;
const LONGEST_DETAIL = 400;

function anyOf(...patterns: string[]): RegExp {
  return new RegExp(patterns.join("|"), "i");
}

/** A validation error may go on to quote the conversation, whose words say nothing about the failure. */
const ECHOED_REQUEST = /['"]input\\?['"]: ?[[{'"\\]/;
const SPENT_QUOTA = anyOf(
  "insufficient_quota",
  "usage_limit_(reached|exceeded)",
  "GoUsageLimitError",
  '"code": ?"?(1308|1113)\\b',
  "RequestsPerDay",
  "credit balance",
  "insufficient[ _](balance|credits?|funds)",
);
/** These also occur in short limits, so they count only where no wait is named. */
const QUOTA_WORDS = anyOf(
  "billing",
  "(daily|weekly|monthly|usage) (\\w+ )?(limit|quota)",
  "per[ -](day|week|month)",
  "resets? (at|on|tomorrow)",
);
/** One request is more than the plan allows in a minute. Waiting cannot help, and the output limit may count too. */
export const BEYOND_RATE = /request too large.{0,200}tokens per min/i;
const THROTTLING = anyOf("throttl", "rate.?limit", "too many requests", "wait before trying again");
const BAD_CREDENTIAL = anyOf(
  "api.key.(not.valid|invalid|expired)",
  "(invalid|incorrect).api.key",
  "authentication_error",
  "user_not_eligible",
);
const BAD_REQUEST = anyOf(
  "invalid_request",
  "invalid_argument",
  "invalid_prompt",
  "ValidationException",
  "not_found",
  "unsupported_",
  "data_residency_mismatch",
);
/** Signed thinking can be tied to the account, key or region that got it. */
const STALE_THINKING = anyOf(
  "invalid_encrypted_content",
  "encrypted content.{0,200}could not be verified",
  "invalid .?signature.? in .?thinking",
  "bound to a different conversation",
  "corrupted thought signature",
);
/** Safety blocks. They come with any status, so a 403 does not mean a bad key, nor a 500 a passing fault. */
const REFUSAL = anyOf(
  "content[_ ](filter|management policy)",
  "policy_?violation",
  "\\b(bio|cyber)_policy",
  "violat\\w+ (our |the )?(usage|content|safety) (polic|guideline)",
  "(prompt|input|content) was flagged",
  "limited access to this content for safety",
  "data_?inspection_?failed",
  "content exists risk",
  "considered high risk",
  "unsafe or sensitive content",
  "new_sensitive",
);
/** Counts only if the request had an image. */
const BAD_IMAGE = /(?<![a-z])(images?|vision|multi-?modal|mime.?type)(?![a-z])/i;
const TOO_MANY_BYTES = anyOf(
  "request_too_large",
  "(request|payload|body|entity|content)( size| length)? (is |was )?too (large|big)",
  "(request|payload|body) (size|length)\\b.{0,40}(exceed|limit)",
  "exceed.{0,40}(request|payload|body) size",
  "(max|too many( total text)?) bytes",
);
const OVERFLOW = anyOf(
  "prompt (is )?too long",
  "input is too long",
  "exceeds the context window",
  "context_length_exceeded",
  "maximum context length",
  "maximum allowed input length",
  "input token count.{0,40}exceeds the maximum",
  "maximum prompt length is",
  "reduce the length of the messages",
  "exceeds the limit of \\d",
  "longer than the model's context length",
  "context window exceed",
  "exceeded model token limit",
  "range of input length should be",
  "prompt exceeds max length",
  "model_context_window_exceeded",
  "exceeds the available context size",
  "context size has been exceeded",
  "exceeds? (the )?context (length|limit)",
  "greater than the context length",
  "context length of only",
  // Compaction is also the way out of these.
  "too many images|too much media|many-image requests",
  "too many tokens",
  "token limit exceeded",
);
const SERVED_WINDOW = anyOf(
  '(?:"n_ctx": ?|n_ctx: |context size \\(|tokens allowed \\(|maximum (?:context|prompt) length is |context length of (?:only )?|tokens > )(\\d{3,})',
);

const UNIT_MS: Record<string, number> = { ms: 1, s: 1e3, m: 6e4, h: 3.6e6, d: 8.64e7, w: 6.048e8 };
const NAMED_WAIT =
  /(?:(?:again|retry|resets?) (?:in|after) (?:about |~)?|"retryDelay": ?")((?:\d[\d.]* ?[a-z]+[ ,]*)+)/i;

export function classify({ body: wholeBody, status, headers }: ProviderError, hasImages = false): Failure {
  const body = wholeBody.split(ECHOED_REQUEST, 1)[0] ?? "";
  const waitMs = requestedWait(body, headers);
  const throttled = status === 429 || (status !== 413 && THROTTLING.test(body));
  const image = hasImages && BAD_IMAGE.test(body) ? ({ refused: "image" } as const) : undefined;
  if (REFUSAL.test(body)) return { kind: "refusal", ...image };
  if (status === 402 || SPENT_QUOTA.test(body) || BEYOND_RATE.test(body)) return { kind: "quota" };
  if (status === 401) return { kind: "auth" };
  // Throttling is ruled out before overflow, since Bedrock's also says "too many tokens".
  if (throttled) {
    const spent = waitMs === undefined ? QUOTA_WORDS.test(body) : waitMs >= QUOTA_WAIT_MS;
    return spent ? { kind: "quota" } : { kind: "transient", retryAfterMs: waitMs };
  }
  // Images are most of a request's bytes but few of its tokens, so compaction alone might keep them all.
  if (status === 413 || TOO_MANY_BYTES.test(body)) return { kind: "overflow", ...(hasImages && { refused: "image" }) };
  if (OVERFLOW.test(body)) {
    return { kind: "overflow", servedWindow: Number(SERVED_WINDOW.exec(body)?.[1]) || undefined };
  }
  if (STALE_THINKING.test(body)) return { kind: "transient", refused: "thinking" };
  // llama.cpp reports an image that it cannot read as a 500.
  if (image && status !== 403 && (status ?? 0) <= 500) return { kind: "transient", ...image };
  if (status !== undefined && status < 500 && QUOTA_WORDS.test(body)) return { kind: "quota" };
  if (status === 403 || BAD_CREDENTIAL.test(body)) return { kind: "auth" };
  const passing = status === undefined ? !BAD_REQUEST.test(body) : status >= 500 || status === 408 || status === 409;
  return passing ? { kind: "transient", retryAfterMs: waitMs } : { kind: "invalid" };
}

export function requestedWait(body: string, headers: Headers | undefined): number | undefined {
  const after = headers?.get("retry-after") ?? "";
  const candidates = [
    Number.parseFloat(headers?.get("retry-after-ms") ?? ""),
    /^[\d.]+$/.test(after) ? Number(after) * 1_000 : Math.max(0, Date.parse(after) - Date.now()),
    Number(/"resets_in_seconds": ?(\d+)/.exec(body)?.[1]) * 1_000,
    durationMs(NAMED_WAIT.exec(body)?.[1] ?? ""),
  ];
  return candidates.find(Number.isFinite);
}

/** Reads "7m12.5s", "250ms" or "2 hours, 5 minutes"; NaN for anything else. */
function durationMs(text: string): number {
  const parts = [...text.toLowerCase().matchAll(/([\d.]+) ?(ms|milli|[smhdw])/g)];
  if (parts.length === 0) return Number.NaN;
  return parts.reduce((total, [, count, unit = ""]) => total + Number(count) * (UNIT_MS[unit] ?? 1), 0);
}

/** The provider's own sentence, on one line; empty for an error page. */
export function detailOf(body: string): string {
  if (/^\s*<(!doctype|html)/i.test(body)) return "";
  const detail = tryOr(() => sentenceIn(JSON.parse(body))) ?? body;
  const line = detail.replace(/[\s\p{Cc}]+/gu, " ").trim();
  return line.length > LONGEST_DETAIL ? `${line.slice(0, LONGEST_DETAIL).toWellFormed()}…` : line;
}

function sentenceIn(value: unknown): string | undefined {
  if (typeof value === "string") return value;
  if (Array.isArray(value)) return sentenceIn(value[0]);
  if (!isJsonObject(value)) return undefined;
  // A gateway keeps the words of the vendor behind it in `metadata.raw`.
  const relayed = objectOf(value.metadata).raw;
  if (typeof relayed === "string") return detailOf(relayed);
  if (isJsonObject(value.error)) return sentenceIn(value.error);
  return sentenceIn(value.message ?? value.Message ?? value.errorMessage ?? value.detail ?? value.error);
}
