// Extensions' questions as the editor's permission requests, which are the one dialog that every editor has.

import type * as acp from "@agentclientprotocol/sdk";
import { abortable } from "../../../platform/concurrency.ts";
import { textBlock } from "../../../providers/messages.ts";
import type { DialogOptions, ExtensionUI } from "../../../runtime/extensions/api/ui.ts";
import { createHeadlessUI } from "../../../runtime/extensions/ui/headless-ui.ts";
import { noticeUpdate } from "./updates.ts";

const YES_OR_NO: acp.PermissionOption[] = [
  { optionId: "allow", name: "Allow", kind: "allow_once" },
  { optionId: "reject", name: "Reject", kind: "reject_once" },
];

/** Only picks the look of a choice's button. */
const REFUSAL = /^(no|deny|reject|block|cancel|don't|do not)\b/i;

export function createPermissionUI(
  request: (question: Omit<acp.RequestPermissionRequest, "sessionId">) => Promise<acp.RequestPermissionResponse>,
  send: (update: acp.SessionUpdate) => void,
): ExtensionUI {
  /** The chosen option's id. Anything else, a failure included, is no answer. */
  async function ask(
    title: string,
    detail: string,
    options: acp.PermissionOption[],
    { signal, timeout }: DialogOptions = {},
  ): Promise<string | undefined> {
    const toolCallId = crypto.randomUUID();
    const content: acp.ToolCallContent[] = detail ? [{ type: "content", content: textBlock(detail) }] : [];
    const toolCall = { toolCallId, title, kind: "other", status: "pending", content } as const;
    send({ sessionUpdate: "tool_call", ...toolCall });
    const dismissed = AbortSignal.any([signal ?? [], timeout ? AbortSignal.timeout(timeout) : []].flat());
    const response = await abortable(request({ toolCall, options }), dismissed).catch(() => undefined);
    const chosen = response?.outcome.outcome === "selected" ? response.outcome.optionId : undefined;
    const status = chosen === undefined || chosen === "reject" ? "failed" : "completed";
    send({ sessionUpdate: "tool_call_update", toolCallId, status });
    return chosen;
  }

  return Object.assign<ExtensionUI, Partial<ExtensionUI>>(createHeadlessUI(), {
    notify: (message) => send(noticeUpdate(message)),
    confirm: async (title, message, dialog) => (await ask(title, message, YES_OR_NO, dialog)) === "allow",
    select: async (title, choices, dialog) => choices[Number(await ask(title, "", choices.map(optionOf), dialog))],
  });
}

function optionOf(name: string, index: number): acp.PermissionOption {
  return { optionId: String(index), name, kind: REFUSAL.test(name) ? "reject_once" : "allow_once" };
}
