// How the content of each kind of message is shown in an export.

import { isJsonObject } from "../../../platform/json-file.ts";
import type { AssistantMessage, InputContent, ToolCall, ToolResultMessage } from "../../../providers/messages.ts";
import { languageOfPath } from "../../../render/code/languages.ts";
import type { Block } from "../../../render/html/document.ts";
import type { BashExecutionMessage } from "../messages.ts";

const MAX_SUBJECT_CHARS = 200;
/** The arguments that say most about a call, in that order. */
const SUBJECT_KEYS = ["command", "pattern", "query", "path", "url"];

export function contentBlocks(content: string | InputContent[], textKind: "text" | "markdown" | "code"): Block[] {
  if (typeof content === "string") return [{ kind: textKind, text: content }];
  return content.map((block) =>
    block.type === "image"
      ? { kind: "image", data: block.data, mimeType: block.mimeType }
      : { kind: textKind, text: block.text ?? "" },
  );
}

export function assistantBlocks(message: AssistantMessage, results: readonly ToolResultMessage[]): Block[] {
  const blocks = message.content.flatMap((block): Block[] => {
    switch (block.type) {
      case "text":
        return contentBlocks(block.text, "markdown");
      case "thinking":
        if (!block.thinking) return [];
        return [{ kind: "fold", title: "Thinking", blocks: contentBlocks(block.thinking, "markdown") }];
      case "toolCall": {
        const result = results.find(({ toolCallId }) => toolCallId === block.id);
        return [callBlock(block, result)];
      }
      default:
        return [];
    }
  });
  if (message.stopReason !== "error" && message.stopReason !== "aborted") return blocks;
  const text = String(message.errorMessage ?? "");
  const title = message.stopReason === "error" ? "Error" : "Interrupted";
  const cause = contentBlocks(text, "code");
  return [...blocks, { kind: "fold", title, subject: subjectLine(text), state: "failed", blocks: cause }];
}

export function commandBlock({ command, output, exitCode, cancelled }: BashExecutionMessage): Block {
  const blocks: Block[] = [
    { kind: "code", text: command, language: "bash" },
    { kind: "code", text: output },
  ];
  return {
    kind: "fold",
    title: "!",
    subject: subjectLine(command),
    state: exitCode || cancelled ? "failed" : undefined,
    blocks,
  };
}

export function subjectLine(text: string): string {
  return text.trimStart().slice(0, MAX_SUBJECT_CHARS).replace(/\s+/g, " ").toWellFormed();
}

function callBlock(call: ToolCall, result: ToolResultMessage | undefined): Block {
  const { diff, paths } = isJsonObject(result?.details) ? result.details : {};
  const subject = [...SUBJECT_KEYS.map((key) => call.arguments[key]), Array.isArray(paths) && paths.join(", ")].find(
    (value) => typeof value === "string",
  );
  const fold = {
    kind: "fold",
    title: call.name,
    subject: subjectLine(subject ?? JSON.stringify(call.arguments)),
  } as const;
  if (typeof diff === "string" && diff !== "" && !result?.isError)
    return { ...fold, state: "open", blocks: [{ kind: "diff", text: diff }] };
  const output = contentBlocks(result?.content ?? "The call has no result.", "code");
  return {
    ...fold,
    state: !result || result.isError ? "failed" : undefined,
    blocks: [argumentsBlock(call), ...output],
  };
}

function argumentsBlock({ name, arguments: input }: ToolCall): Block {
  const { command, content, path } = input;
  if (name === "bash" && typeof command === "string") return { kind: "code", text: command, language: "bash" };
  if (name === "write" && typeof content === "string")
    return { kind: "code", text: content, language: languageOfPath(String(path)) };
  return { kind: "code", text: JSON.stringify(input, null, 2), language: "json" };
}
