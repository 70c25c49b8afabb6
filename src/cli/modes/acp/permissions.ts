// Extensions' questions as the editor's permission requests, which are the one dialog that every editor has.

import type * as acp from "@agentclientprotocol/sdk";
import { textBlock } from "../../../providers/messages.ts";
import type { DialogOptions, ExtensionUI } from "../../../runtime/extensions/api/ui.ts";
import { createHeadlessUI } from "../../../runtime/extensions/ui/headless-ui.ts";

export interface PermissionPorts {
  request(question: Omit<acp.RequestPermissionRequest, "sessionId">): Promise<acp.RequestPermissionResponse>;
  send(update: acp.SessionUpdate): void;
  notify(message: string): void;
}

const YES_OR_NO: acp.PermissionOption[] = [
  { optionId: "allow", name: "Allow", kind: "allow_once" },
  { optionId: "reject", name: "Reject", kind: "reject_once" },
];

/** Only picks the look of a choice's button. */
const REFUSAL = /^(no|deny|reject|block|cancel|don't|do not)\b/i;

export function createPermissionUI({ request, send, notify }: PermissionPorts): ExtensionUI {
  /** The chosen option's id. Anything else, a failure included, is no answer. */
  async function ask(
    title: string,
    detail: string,
    options: acp.PermissionOption[],
    dialog: DialogOptions = {},
  ): Promise<string | undefined> {
    const toolCallId = crypto.randomUUID();
    const content: acp.ToolCallContent[] = detail ? [{ type: "content", content: textBlock(detail) }] : [];
    const toolCall = { toolCallId, title, kind: "other", status: "pending", content } as const;
    send({ sessionUpdate: "tool_call", ...toolCall });
    const response = await Promise.race([request({ toolCall, options }).catch(() => undefined), dismissal(dialog)]);
    const chosen = response?.outcome.outcome === "selected" ? response.outcome.optionId : undefined;
    send({
      sessionUpdate: "tool_call_update",
      toolCallId,
      status: chosen === undefined || chosen === "reject" ? "failed" : "completed",
    });
    return chosen;
  }

  const dialogs: Partial<ExtensionUI> = {
    notify,
    confirm: async (title, message, dialog) => (await ask(title, message, YES_OR_NO, dialog)) === "allow",
    async select(title, choices, dialog) {
      const options = choices.map(
        (name, index): acp.PermissionOption => ({
          optionId: String(index),
          name,
          kind: REFUSAL.test(name) ? "reject_once" : "allow_once",
        }),
      );
      return choices[Number(await ask(title, "", options, dialog))];
    },
  };
  return Object.assign(createHeadlessUI(), dialogs);
}

function dismissal({ signal, timeout }: DialogOptions): Promise<undefined> {
  const either = AbortSignal.any([...(signal ? [signal] : []), ...(timeout ? [AbortSignal.timeout(timeout)] : [])]);
  return new Promise((resolve) =>
    either.aborted ? resolve(undefined) : either.addEventListener("abort", () => resolve(undefined)),
  );
}
