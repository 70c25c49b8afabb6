import { InsufficientScopeError, ProtocolError, SdkHttpError, UnauthorizedError } from "@modelcontextprotocol/client";
import { errorCode } from "atomic-agent/internal";
import { messageOf } from "atomic-agent/plugin";
import { type Challenge, LoginRequired } from "../oauth/auth-provider.ts";

const MAX_REASON_CHARS = 2_500;
/** How servers say that they no longer know our session: 404 by the protocol, 400 by habit. */
const SESSION_LOST = new Set([400, 404]);

export type Failure =
  | { kind: "login"; challenge: Challenge }
  /** The link is no good, and the next use needs a new one. */
  | { kind: "link"; reason: string }
  | { kind: "request"; reason: string };

export function classifyFailure(error: unknown, maskSecrets: (text: string) => string): Failure {
  if (error instanceof LoginRequired) return { kind: "login", challenge: error.challenge };
  if (error instanceof UnauthorizedError) return { kind: "login", challenge: {} };
  if (error instanceof InsufficientScopeError) {
    return { kind: "login", challenge: { scope: error.requiredScope, resourceMetadataUrl: error.resourceMetadataUrl } };
  }
  const reason = maskSecrets(messageOf(error))
    .slice(0, MAX_REASON_CHARS)
    .replace(/[.\s]+$/, "");
  if (error instanceof SdkHttpError) {
    return { kind: SESSION_LOST.has(error.status) ? "link" : "request", reason: `HTTP ${error.status}: ${reason}` };
  }
  const isNetwork = !(error instanceof ProtocolError) && /^(Connection|ECONN)/.test(errorCode(error) ?? "");
  return { kind: isNetwork ? "link" : "request", reason };
}
