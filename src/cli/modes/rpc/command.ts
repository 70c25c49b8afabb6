import * as z from "zod";
import { UserError } from "../../../platform/errors.ts";
import { describeIssues, type JsonObject } from "../../../platform/json-file.ts";
import type { AgentSession } from "../../../runtime/agent/agent-session.ts";
import type { AgentSessionRuntime } from "../../../runtime/agent/session-runtime.ts";
import type { ExtensionUI } from "../../../runtime/extensions/api/ui.ts";

/** What lasts for as long as the client is connected. */
export interface RpcConnection {
  runtime: AgentSessionRuntime;
  ui: ExtensionUI;
  /** The logins in progress, by login id or else by provider. */
  logins: Map<string, AbortController>;
}

interface CommandContext extends RpcConnection {
  session: AgentSession;
  record: JsonObject;
  /** Answers now, where the work goes on afterwards. What the handler then returns is ignored. */
  reply(data?: unknown): void;
}

/** Gives the response's `data`. What it throws is the response's `error`. */
export type Command = (context: CommandContext) => unknown;

export const text = z.string().optional();
export const flag = z.boolean().optional();

/** A command with parameters. */
export function taking<Shape extends z.ZodRawShape>(
  shape: Shape,
  handle: (parameters: z.output<z.ZodObject<Shape>>, context: CommandContext) => unknown,
): Command {
  return (context) => {
    // Clients in other languages write null for what they leave out.
    const given = Object.fromEntries(Object.entries(context.record).filter(([, value]) => value !== null));
    const parsed = z.object(shape).safeParse(given);
    if (!parsed.success) throw new UserError(`Wrong parameters: ${describeIssues(parsed.error)}.`);
    return handle(parsed.data, context);
  };
}
