// Turns whatever ended a request into its kind and one short message with the remedy.

import { errorCode, messageOf, UserError } from "../../platform/errors.ts";
import { socksAdvice } from "../../platform/fetch/proxy.ts";
import type { Secrets } from "../auth/secrets.ts";
import { hasImage } from "../messages.ts";
import type { Failure } from "../stream.ts";
import { BEYOND_RATE, classify, detailOf, requestedWait } from "./classify.ts";
import { ProviderError, RequestError } from "./errors.ts";
import { isLoopback } from "./http.ts";
import type { RequestSpec, WireRequest } from "./prepare.ts";

const UNKNOWN_MODEL = /model.{0,80}(not.found|not exist|not supported)|(unknown|invalid) model/i;

/** A request may fail before it has been prepared. */
type Attempt = RequestSpec & Partial<WireRequest>;

/** Secrets are masked, since servers quote the keys that they refuse. */
export function explain(thrown: unknown, attempt: Attempt, secrets: Secrets): RequestError {
  const { options, signal } = attempt;
  if (options.signal?.aborted) return new RequestError({ kind: "aborted" }, "The request was aborted.");
  const error = signal.aborted ? signal.reason : thrown;
  const report = reportIn(error);
  const [failure, message] = report ? explainReport(report, attempt, secrets) : explainError(error, attempt);
  return new RequestError(failure, secrets.mask(message));
}

/** OpenAI's SDK throws an error event of the stream with its body under `error`. */
function reportIn(error: unknown): ProviderError | undefined {
  if (error instanceof ProviderError) return error;
  return error instanceof Error && "error" in error && error.error ? new ProviderError(error.error) : undefined;
}

function explainError(error: unknown, { provider, baseUrl = "" }: Attempt): [Failure, string] {
  if (error instanceof RequestError) return [error.failure, error.message];
  if (error instanceof UserError) return [{ kind: "invalid" }, error.message];
  const host = URL.parse(baseUrl)?.host ?? provider.name;
  const cause = errorCode(error) ?? "";
  if (/CERT|SELF_SIGNED|UNABLE_TO_(GET|VERIFY)/.test(cause)) {
    const remedy =
      "If your network has its own certificate authority, set NODE_EXTRA_CA_CERTS to its certificate file.";
    return [{ kind: "invalid" }, `The certificate of ${host} is not trusted (${cause}). ${remedy}`];
  }
  const isUnreachable = /Refused|FailedToOpenSocket|ENOTFOUND|EAI_AGAIN|UNREACH|DNS/i.test(cause);
  const socks = URL.canParse(baseUrl) && !isLoopback(baseUrl) && socksAdvice(process.env);
  if (socks && (isUnreachable || cause === "UnsupportedProxyProtocol")) {
    return [{ kind: isUnreachable ? "transient" : "invalid" }, `Cannot reach ${host}. ${socks}`];
  }
  if (isUnreachable) {
    const remedy = "Check that the server is running, and your network, proxy and baseUrl.";
    return [{ kind: "transient" }, `Cannot reach ${host} (${cause}). ${remedy}`];
  }
  const isBug = !cause && [TypeError, RangeError, ReferenceError].some((type) => error instanceof type);
  const remedy = isBug ? "That is a bug in atomic or in an extension; try with --no-extensions." : "Try again.";
  // Bun's advice to pass `verbose: true` is for programmers.
  const detail = messageOf(error).replace(/\.? For more information, pass.*/s, "");
  return [{ kind: isBug ? "invalid" : "transient" }, `The request to ${host} failed: ${sentence(detail)} ${remedy}`];
}

function explainReport(report: ProviderError, attempt: Attempt, secrets: Secrets): [Failure, string] {
  const { body, status } = report;
  // Cerebras reports overflow as a bare 400.
  const isBareOverflow = attempt.provider.id === "cerebras" && status === 400 && !body.trim();
  const failure: Failure = isBareOverflow ? { kind: "overflow" } : classify(report, attempt.messages?.some(hasImage));
  const [headline, remedy] = wordingOf(failure, report, attempt);
  // Masked before it is shortened, which could cut a key in two.
  const detail = detailOf(secrets.mask(body));
  const opening = status === undefined ? headline : `${headline} (${status})`;
  return [failure, `${sentence(detail ? `${opening}: ${detail}` : opening)} ${remedy}`];
}

function wordingOf(failure: Failure, report: ProviderError, { provider, model, access }: Attempt): [string, string] {
  const { name } = provider;
  const waitMs = requestedWait(report.body, report.headers);
  const when = waitMs ? `in ${describeWait(waitMs)}` : "later";
  switch (failure.kind) {
    case "auth":
      return [`${name} refused the credential from ${access?.source}`, "Correct it, or run /login."];
    case "quota":
      if (BEYOND_RATE.test(report.body)) {
        const remedy = "Lower the model's maxTokens in models.json, run /compact, or move to a higher plan.";
        return [`The request is larger than your plan at ${name} allows`, remedy];
      }
      return [`Your quota at ${name} is used up`, `Add credit, try again ${when}, or choose another model.`];
    case "overflow":
      return [`The conversation is too long for ${model.id}`, "Run /compact, or choose a larger model."];
    case "refusal":
      return [`${name} declined the request`, "Reword it, or choose another model."];
    case "transient":
      if (failure.refused) {
        const part = failure.refused === "image" ? "an image" : "the earlier thinking";
        return [`${name} refused ${part}`, "Try again; it will be left out."];
      }
      return [`${name} is ${report.status === 429 ? "limiting the rate" : "busy or failing"}`, `Try again ${when}.`];
    default:
      return report.status === 404 || UNKNOWN_MODEL.test(report.body)
        ? [`${name} has no model "${model.id}" at this address`, "Check the id with --list-models, and any baseUrl."]
        : [`${name} rejected the request`, "Check the model's entry in models.json, or choose another."];
  }
}

function describeWait(ms: number): string {
  const seconds = Math.ceil(ms / 1_000);
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7_200) return `${Math.ceil(seconds / 60)} minutes`;
  return seconds < 172_800 ? `${Math.round(seconds / 3_600)} hours` : `${Math.round(seconds / 86_400)} days`;
}

function sentence(text: string): string {
  return /[.!?…]$/.test(text) ? text : `${text}.`;
}
