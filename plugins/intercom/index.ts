// Messages and questions between the user's own sessions on one machine.

import { isJsonObject } from "atomic-agent/internal";
import { type ExtensionAPI, type ExtensionContext, messageOf, textResult, UserError } from "atomic-agent/plugin";
import { MESSAGE_TYPE, renderMessage } from "./card.ts";
import { type IntercomConfig, readConfig } from "./config.ts";
import { Exchange } from "./exchange.ts";
import { Member } from "./member.ts";
import { intercomParameters, supervisorParameters } from "./parameters.ts";

export default function intercom(pi: ExtensionAPI): void {
  pi.registerMessageRenderer(MESSAGE_TYPE, renderMessage);
  let config: IntercomConfig;
  try {
    config = readConfig(pi.agentDirs);
  } catch (error) {
    // The file may say that the intercom is off, so the defaults are no safe stand-in.
    pi.warn(`The intercom is off: ${messageOf(error)}`);
    return;
  }
  if (!config.enabled) return;
  const member = followSession(pi, config);
  registerTools(pi, member);

  const description = "Write to another running session";
  const compose = async (ctx: ExtensionContext): Promise<void> => (await import("./compose.ts")).compose(member(), ctx);
  pi.registerCommand("intercom", { description, handler: (_args, ctx) => compose(ctx) });
  pi.registerShortcut("alt+m", { description, handler: compose });
}

/** Keeps the session on the exchange from its start to its end. */
function followSession(pi: ExtensionAPI, config: IntercomConfig): () => Member {
  const exchange = pi.shared(Exchange, () => new Exchange(pi.agentDir));
  let member: Member | undefined;

  pi.on("session_start", (_event, ctx) => {
    member = new Member(pi, ctx, exchange, config);
    // A workflow's worker has a session only to be the parent of its tasks, and it must never take a turn.
    const isOnlyAParent = ctx.sessionManager.getHeader().internal && !pi.child && !ctx.hasUI;
    if (!isOnlyAParent) exchange.add(member);
  });
  pi.on("session_shutdown", () => {
    if (!member) return;
    member.inbox.close();
    exchange.remove(member);
  });
  pi.on("tool_execution_start", ({ toolCallId, toolName }) => void member?.runningTools.set(toolCallId, toolName));
  pi.on("tool_execution_end", ({ toolCallId }) => void member?.runningTools.delete(toolCallId));
  pi.on("message_start", ({ message }) => {
    if (message.role !== "custom" || message.customType !== MESSAGE_TYPE) return;
    if (isJsonObject(message.details)) member?.inbox.markSeen(String(message.details.id));
  });
  pi.on("agent_settled", (_event, ctx) => member?.inbox.endRun({ hasUser: ctx.hasUI }));

  return () => {
    if (!member) throw new UserError("The intercom is not ready, since the session has not started.");
    return member;
  };
}

function registerTools(pi: ExtensionAPI, member: () => Member): void {
  pi.registerTool({
    name: "intercom",
    kind: "control",
    label: "Intercom",
    description: "Message the user's other running sessions. `to` is a name or id from list; ask waits for a reply.",
    parameters: intercomParameters,
    exposure: "model-only",
    mandatory: true,
    async execute(_id, input, signal) {
      const { ACTIONS } = await import("./actions.ts");
      return textResult(await ACTIONS[input.action](member(), input, signal));
    },
  });
  if (!pi.child?.supervised) return;
  pi.registerTool({
    name: "contact_supervisor",
    kind: "control",
    label: "Supervisor",
    description:
      "Write to the agent that gave you this task. need_decision waits for its answer: use it when you are blocked. " +
      "progress_update does not wait: use it only for news that changes the plan. Your final message is your report.",
    parameters: supervisorParameters,
    exposure: "model-only",
    mandatory: true,
    async execute(_id, input, signal) {
      const { contactSupervisor } = await import("./actions.ts");
      return textResult(await contactSupervisor(member(), input, signal));
    },
  });
}
