// Calls a service that the user configured, and so not through the guard for URLs that a model chose.

import { describeIssues, USER_AGENT } from "atomic-agent/internal";
import { messageOf, UserError } from "atomic-agent/plugin";
import type * as z from "zod";
import type { WebConfig } from "./config.ts";

const DEFAULT_TIMEOUT_MS = 30_000;
const MAX_ERROR_CHARS = 300;

export interface ServiceAccess {
  key: string;
  config: WebConfig;
  signal: AbortSignal;
}

interface ServiceRequest {
  /** By default, a POST if it has a body, or else a GET. */
  method?: "DELETE";
  headers?: Record<string, string>;
  /** Sent as JSON, unless it is a Blob. */
  body?: object;
  signal?: AbortSignal;
  timeoutMs?: number;
}

/** A status other than success is a UserError. */
export async function requestService(url: string, request: ServiceRequest): Promise<Response> {
  const { method, headers, body, signal, timeoutMs = DEFAULT_TIMEOUT_MS } = request;
  const isBlob = body instanceof Blob;
  const deadline = AbortSignal.timeout(timeoutMs);
  const response = await fetch(url, {
    method: method ?? (body ? "POST" : "GET"),
    headers: { "content-type": isBlob ? body.type : "application/json", "user-agent": USER_AGENT, ...headers },
    body: isBlob ? body : JSON.stringify(body),
    signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
    // A key in a header of the service's own would follow a redirect to another host.
    redirect: "manual",
  });
  if (response.ok) return response;
  const remedy = [401, 403].includes(response.status) ? " (check its key)" : "";
  throw new UserError(`HTTP ${response.status}${remedy}: ${(await response.text()).slice(0, MAX_ERROR_CHARS)}`);
}

export async function callService<T>(url: string, schema: z.ZodType<T>, request: ServiceRequest): Promise<T> {
  const response = await requestService(url, request);
  const { data, error } = schema.safeParse(await response.json().catch(messageOf));
  if (error) throw new UserError(`its answer was not understood (${describeIssues(error).slice(0, MAX_ERROR_CHARS)})`);
  return data;
}
