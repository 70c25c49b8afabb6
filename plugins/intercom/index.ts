// Messages and questions between the user's own sessions on one machine.

import { join } from "node:path";
import { isJsonObject } from "atomic-agent/internal";
import { type ExtensionAPI, type ExtensionContext, messageOf, textResult, UserError } from "atomic-agent/plugin";
import { Broker } from "./broker.ts";
import { MESSAGE_TYPE, renderMessage } from "./card.ts";
import { type IntercomConfig, readConfig } from "./config.ts";
import { intercomParameters, supervisorParameters } from "./parameters.ts";
import { Participant } from "./participant.ts";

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
  const participant = followSession(pi, config);
  registerTools(pi, participant);

  const description = "Write to another running session";
  const compose = async (ctx: ExtensionContext): Promise<void> =>
    (await import("./compose.ts")).compose(participant(), ctx);
  pi.registerCommand("intercom", { description, handler: (_args, ctx) => compose(ctx) });
  pi.registerShortcut("alt+m", { description, handler: compose });
}

/** Keeps the session with the broker from its start to its end. */
function followSession(pi: ExtensionAPI, config: IntercomConfig): () => Participant {
  const create = (): Broker<Participant> =>
    new Broker(join(pi.agentDir, "intercom"), async (...args) => (await import("./receive.ts")).receive(...args));
  const broker = pi.shared(Broker<Participant>, create);
  let participant: Participant | undefined;

  pi.on("session_start", (_event, ctx) => {
    participant = new Participant(pi, ctx, broker, config);
    // A workflow's worker has a session only to be the parent of its tasks, and it must never take a turn.
    const isOnlyAParent = ctx.sessionManager.getHeader().internal && !pi.child && !ctx.hasUI;
    if (!isOnlyAParent) broker.add(participant);
  });
  pi.on("session_shutdown", () => {
    if (!participant) return;
    participant.inbox.close();
    broker.remove(participant);
  });
  pi.on("tool_execution_start", ({ toolCallId, toolName }) => void participant?.runningTools.set(toolCallId, toolName));
  pi.on("tool_execution_end", ({ toolCallId }) => void participant?.runningTools.delete(toolCallId));
  pi.on("message_start", ({ message }) => {
    if (message.role !== "custom" || message.customType !== MESSAGE_TYPE) return;
    if (isJsonObject(message.details)) participant?.inbox.markSeen(String(message.details.id));
  });
  pi.on("agent_settled", (_event, ctx) => participant?.inbox.endRun({ hasUser: ctx.hasUI }));

  return () => {
    if (!participant) throw new UserError("The intercom is not ready, since the session has not started.");
    return participant;
  };
}

function registerTools(pi: ExtensionAPI, participant: () => Participant): void {
  pi.registerTool({
    name: "intercom",
    kind: "control",
    label: "Intercom",
    description: "Message the user's other running sessions. `to` is a name or id from list; ask waits for a reply.",
    summary: "{action: list|send|ask|reply, to?, message?} Message the user's other sessions.",
    parameters: intercomParameters,
    exposure: "model-only",
    mandatory: true,
    async execute(_id, input, signal) {
      const { ACTIONS } = await import("./actions.ts");
      return textResult(await ACTIONS[input.action](participant(), input, signal));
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
      return textResult(await contactSupervisor(participant(), input, signal));
    },
  });
}
