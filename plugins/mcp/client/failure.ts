import { InsufficientScopeError, ProtocolError, SdkHttpError, UnauthorizedError } from "@modelcontextprotocol/client";
import { errorCode } from "atomic-agent/internal";
import { messageOf } from "atomic-agent/plugin";
import { type Challenge, LoginRequired } from "../oauth/account.ts";

const MAX_REASON_CHARS = 2_500;
/** How servers say that they no longer know our session: 404 by the protocol, 400 by habit. */
const SESSION_LOST = new Set([400, 404]);

/** It is `disconnected` if the link is no good, and the next use needs a new one. */
export type Failure =
  { status: "needs-login"; challenge: Challenge } | { status: "disconnected" | "failed"; reason: string };

export function classifyFailure(error: unknown, maskSecrets: (text: string) => string): Failure {
  const status = "needs-login";
  if (error instanceof LoginRequired) return { status, challenge: error.challenge };
  if (error instanceof UnauthorizedError) return { status, challenge: {} };
  if (error instanceof InsufficientScopeError) {
    return { status, challenge: { scope: error.requiredScope, resourceMetadataUrl: error.resourceMetadataUrl } };
  }
  const isHttp = error instanceof SdkHttpError;
  const isNetwork = !(error instanceof ProtocolError) && /^(Connection|ECONN)/.test(errorCode(error) ?? "");
  const message = maskSecrets(messageOf(error)).slice(0, MAX_REASON_CHARS);
  const reason = (isHttp ? `HTTP ${error.status}: ${message}` : message).replace(/[.\s]+$/, "");
  return { status: (isHttp ? SESSION_LOST.has(error.status) : isNetwork) ? "disconnected" : "failed", reason };
}
