// How the content of each kind of message is shown in an export.

import type { AssistantMessage, InputContent, ToolCall, ToolResultMessage } from "../../../providers/messages.ts";
import { languageOfPath } from "../../../render/code/languages.ts";
import type { Block } from "../../../render/html/document.ts";
import { toolCard } from "../../../tools/builtin-tools.ts";
import { type CardBody, cardCallOf } from "../../../tools/card.ts";
import { unwrapCall } from "../../../tools/gateway.ts";
import type { BashExecutionMessage } from "../messages.ts";

const MAX_SUBJECT_CHARS = 200;

export function contentBlocks(content: string | InputContent[], textKind: "text" | "markdown" | "code"): Block[] {
  if (typeof content === "string") return [{ kind: textKind, text: content }];
  return content.map((block) =>
    block.type === "image"
      ? { kind: "image", data: block.data, mimeType: block.mimeType }
      : { kind: textKind, text: block.text ?? "" },
  );
}

export function assistantBlocks(message: AssistantMessage, results: ToolResultMessage[], cwd: string): Block[] {
  const blocks = message.content.flatMap((block): Block[] => {
    switch (block.type) {
      case "text":
        return contentBlocks(block.text, "markdown");
      case "thinking":
        if (!block.thinking) return [];
        return [{ kind: "fold", title: "Thinking", blocks: contentBlocks(block.thinking, "markdown") }];
      case "toolCall": {
        const result = results.find(({ toolCallId }) => toolCallId === block.id);
        return [callBlock(block, result, cwd)];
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
  const state = exitCode || cancelled ? "failed" : undefined;
  return { kind: "fold", title: "!", subject: subjectLine(command), state, blocks };
}

export function subjectLine(text: string): string {
  return text
    .trimStart()
    .slice(0, MAX_SUBJECT_CHARS)
    .replace(/\s{2,}|[^\S ]/g, " ")
    .toWellFormed();
}

/** A call is shown by its card, as in the terminal. */
function callBlock(made: ToolCall, result: ToolResultMessage | undefined, cwd: string): Block {
  const { name, arguments: args } = unwrapCall(made);
  const [card, call] = [toolCard(name), cardCallOf(args, result, cwd)];
  const [whole, failed] = [card.subject(call), !result || result.isError];
  const body = failed ? undefined : card.body?.(call, true);
  const subject = subjectLine(whole);
  const showsInput = body?.type === "source" && !card.isGlance;
  const blocks: Block[] = [
    ...(subject === whole ? [] : [{ kind: "code", text: whole, language: languageOfPath(name) } as const]),
    body ? bodyBlock(body) : { kind: "code", text: result ? call.output : "The call has no result." },
    ...contentBlocks(result?.content.filter(({ type }) => type === "image" || showsInput) ?? [], "code"),
  ];
  const state = body?.type === "diff" ? "open" : undefined;
  return { kind: "fold", title: name, subject, state: failed ? "failed" : state, blocks };
}

function bodyBlock(body: CardBody): Block {
  switch (body.type) {
    case "text":
      return { kind: "code", text: body.text };
    case "source":
      return {
        kind: "code",
        text: [...body.lines, body.notes ?? ""].join("\n").trimEnd(),
        language: languageOfPath(body.path),
      };
    case "diff":
      return { kind: "diff", text: body.diff };
    case "answers":
      return { kind: "text", text: body.answers.map(({ question, answer }) => `${question} → ${answer}`).join("\n") };
  }
}
