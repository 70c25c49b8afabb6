import * as z from "zod";
import { UserError } from "../../../platform/errors.ts";
import { describeIssues, type JsonObject } from "../../../platform/json-file.ts";
import type { AgentSession } from "../../../runtime/agent/agent-session.ts";
import type { AgentSessionRuntime } from "../../../runtime/agent/session-runtime.ts";
import type { SettingsPatch } from "../../../runtime/config/settings.ts";
import type { ExtensionUI } from "../../../runtime/extensions/api/ui.ts";

/** What lasts for as long as the client is connected. */
export interface RpcConnection {
  runtime: AgentSessionRuntime;
  ui: ExtensionUI;
  /** The logins in progress, by login id or else by provider. */
  logins: Map<string, AbortController>;
  send(record: object): void;
}

export interface CommandContext extends RpcConnection {
  session: AgentSession;
  /** The client's id for this command. */
  id: unknown;
  /** Answers now, where the work goes on afterwards. What the handler then returns is ignored. */
  reply(data?: unknown): void;
}

/** Resolves with the response's `data`. What it throws is the response's `error`. */
export type Command = (record: JsonObject, context: CommandContext) => Promise<unknown>;

export function command<Shape extends z.ZodRawShape>(
  shape: Shape,
  handle: (parameters: z.output<z.ZodObject<Shape>>, context: CommandContext) => unknown,
): Command {
  return async (record, context) => {
    // Clients in other languages write null for what they leave out.
    const given = Object.fromEntries(Object.entries(record).filter(([, value]) => value !== null));
    const parsed = z.object(shape).safeParse(given);
    if (!parsed.success) throw new UserError(`Wrong parameters: ${describeIssues(parsed.error)}.`);
    return handle(parsed.data, context);
  };
}

/** Saves to the user's file. The override makes it hold for this session even where the project says otherwise. */
export function changeSettings({ settingsManager }: AgentSession, patch: SettingsPatch): Promise<void> {
  settingsManager.applyOverrides(patch);
  return settingsManager.save(patch);
}
