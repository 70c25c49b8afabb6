// Turns whatever ended a request into its kind and one short message with the remedy.

import { errorCode, messageOf, UserError } from "../../platform/errors.ts";
import { socksAdvice } from "../../platform/fetch/proxy.ts";
import type { ProviderEntry } from "../catalog/provider-models.ts";
import type { Model } from "../model.ts";
import type { Failure } from "../stream.ts";
import { BEYOND_RATE, classify, detailOf, requestedWait } from "./classify.ts";
import { ProviderError, RequestError } from "./errors.ts";
import { isLoopback } from "./http.ts";

const UNKNOWN_MODEL = /model.{0,80}(not.found|not exist|not supported)|(unknown|invalid) model/i;

interface ErrorContext {
  provider: ProviderEntry;
  model: Model;
  /** Unset if the request failed before these were known. */
  baseUrl?: string;
  credentialSource?: string;
  hasImages: boolean;
  /** Servers quote the keys that they refuse. */
  mask(text: string): string;
}

export function explain(error: unknown, context: ErrorContext): RequestError {
  const { failure, message } = toRequestError(error, context);
  return new RequestError(failure, context.mask(message));
}

function toRequestError(error: unknown, context: ErrorContext): RequestError {
  if (error instanceof RequestError) return error;
  if (error instanceof UserError) return new RequestError({ kind: "invalid" }, error.message);
  const report = reportIn(error);
  if (report) return explainReport(report, context);
  const { provider, baseUrl = "" } = context;
  const host = URL.parse(baseUrl)?.host ?? provider.name;
  const cause = errorCode(error) ?? "";
  if (/CERT|SELF_SIGNED|UNABLE_TO_(GET|VERIFY)/.test(cause)) {
    const remedy =
      "If your network has its own certificate authority, set NODE_EXTRA_CA_CERTS to its certificate file.";
    return new RequestError({ kind: "invalid" }, `The certificate of ${host} is not trusted (${cause}). ${remedy}`);
  }
  const isUnreachable = /Refused|FailedToOpenSocket|ENOTFOUND|EAI_AGAIN|UNREACH|DNS/i.test(cause);
  const socks = URL.canParse(baseUrl) && !isLoopback(baseUrl) && socksAdvice(process.env);
  if (socks && (isUnreachable || cause === "UnsupportedProxyProtocol")) {
    return new RequestError({ kind: isUnreachable ? "transient" : "invalid" }, `Cannot reach ${host}. ${socks}`);
  }
  if (isUnreachable) {
    const remedy = "Check that the server is running, and your network, proxy and baseUrl.";
    return new RequestError({ kind: "transient" }, `Cannot reach ${host} (${cause}). ${remedy}`);
  }
  if (!cause && (error instanceof TypeError || error instanceof RangeError || error instanceof ReferenceError)) {
    const remedy = "That is a bug in atomic or in an extension; try with --no-extensions.";
    return new RequestError({ kind: "invalid" }, `The request to ${host} failed: ${sentence(error.message)} ${remedy}`);
  }
  // Bun's advice to pass `verbose: true` is for programmers.
  const detail = messageOf(error).replace(/\.? For more information, pass.*/s, "");
  return new RequestError({ kind: "transient" }, `The request to ${host} failed: ${sentence(detail)} Try again.`);
}

/** The vendors' SDKs throw an error event of the stream with its body under `error`. */
function reportIn(error: unknown): ProviderError | undefined {
  if (error instanceof ProviderError) return error;
  return error instanceof Error && "error" in error && error.error ? new ProviderError(error.error) : undefined;
}

function explainReport(report: ProviderError, context: ErrorContext): RequestError {
  const { body, status } = report;
  // Cerebras reports overflow as a bare 400.
  const isBareOverflow = context.provider.id === "cerebras" && status === 400 && !body.trim();
  const failure: Failure = isBareOverflow ? { kind: "overflow" } : classify(report, context.hasImages);
  const [headline, remedy] = wordingOf(failure, report, context);
  // Masked before it is shortened, which could cut a key in two.
  const detail = detailOf(context.mask(body));
  const opening = status === undefined ? headline : `${headline} (${status})`;
  return new RequestError(failure, `${sentence(detail ? `${opening}: ${detail}` : opening)} ${remedy}`);
}

function wordingOf(failure: Failure, report: ProviderError, context: ErrorContext): [string, string] {
  const { provider, model, credentialSource } = context;
  const { name } = provider;
  const waitMs = requestedWait(report.body, report.headers);
  const when = waitMs ? `in ${describeWait(waitMs)}` : "later";
  switch (failure.kind) {
    case "auth":
      return [`${name} refused the credential from ${credentialSource}`, "Correct it, or run /login."];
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
