import { describeIssues, messageOf, USER_AGENT, UserError } from "atomic-agent/plugin";
import type * as z from "zod";

const DEFAULT_TIMEOUT_MS = 30_000;
const MAX_ERROR_CHARS = 300;

export interface ServiceCall<Answer> {
  url: string;
  headers: Record<string, string>;
  body: object;
  answer: z.ZodType<Answer>;
  signal: AbortSignal;
  timeoutMs?: number;
}

/** Posts JSON to a service that the user configured, and so not through the guard for URLs that a model chose. */
export async function callService<Answer>(call: ServiceCall<Answer>): Promise<Answer> {
  const { url, headers, body, answer, signal, timeoutMs = DEFAULT_TIMEOUT_MS } = call;
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", "user-agent": USER_AGENT, ...headers },
    body: JSON.stringify(body),
    signal: AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)]),
    // A key in a header of the service's own would follow a redirect to another host.
    redirect: "manual",
  });
  if (!response.ok) {
    const remedy = [401, 403].includes(response.status) ? " (check its key)" : "";
    throw new UserError(`HTTP ${response.status}${remedy}: ${(await response.text()).slice(0, MAX_ERROR_CHARS)}`);
  }
  const { data, error } = answer.safeParse(await response.json().catch(messageOf));
  if (error) throw new UserError(`its answer was not understood (${describeIssues(error).slice(0, MAX_ERROR_CHARS)})`);
  return data;
}
