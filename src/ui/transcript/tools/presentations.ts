// How each built-in tool's card reads. Arguments and details come from a model or a file, so any may be missing.

import { isAbsolute, relative } from "node:path";
import { isJsonObject, type JsonObject } from "../../../platform/json-file.ts";
import { abbreviateHome, isInside } from "../../../platform/paths.ts";
import { plural } from "../../../platform/plural.ts";
import { textOf } from "../../../providers/messages.ts";
import { parseDiff, renderDiff } from "../../../render/code/diff.ts";
import { sanitize } from "../../../render/sanitize.ts";
import type { Line } from "../../../render/text/line.ts";
import { truncate } from "../../../render/text/width.ts";
import { wrapLines } from "../../../render/text/wrap.ts";
import type { BlockContext } from "../block.ts";
import type { ToolCallState } from "./call-state.ts";
import { headOf, outputHead, outputTail, type Panel, parseNumbered, sourceLines } from "./output.ts";

export interface Presentation {
  /** It only looks around, and is one row while folded: a run of such calls reads as a list. */
  isGlance?: boolean;
  /** What the call is about. It is shown after the tool's name. */
  subject(call: ToolCallState, context: BlockContext): string;
  /** A few words on a call that succeeded. */
  outcome?(call: ToolCallState, context: BlockContext): string;
  body(call: ToolCallState, panel: Panel): Line[];
  /** A call that failed: a few words for its title, and the rest of its output. */
  failure?(output: string): { outcome: string; output: string };
}

const EXIT_STATUS = /Command exited with code (\d+)$/;
const FOLDED_LINES = { output: 5, ownCommand: 20, written: 8, diff: 24 };
/** One line of a minified file would otherwise fill many screens. */
const FOLDED_ROWS_PER_DIFF_LINE = 6;

export function outputOf({ result }: ToolCallState): string {
  return textOf(result?.content ?? []);
}

function strings(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === "string");
}

function detail({ result }: ToolCallState, name: string): unknown {
  return isJsonObject(result?.details) ? result.details[name] : undefined;
}

function counted(count: unknown, one: string, many?: string): string {
  return typeof count === "number" ? plural(count, one, many) : "";
}

function pathsIn(value: unknown, { cwd }: BlockContext): string {
  const shorten = (path: string): string => {
    if (!isAbsolute(path)) return path;
    return isInside(cwd, path) ? relative(cwd, path) || "." : abbreviateHome(path);
  };
  return strings(value).map(shorten).join(", ");
}

function whenExpanded(call: ToolCallState, panel: Panel): Line[] {
  return panel.expanded ? outputHead(outputOf(call), 0, panel) : [];
}

function shell(foldedLines: number): Presentation {
  return {
    subject: ({ args }) => strings(args.command).join(),
    body: (call, panel) => outputTail(outputOf(call), foldedLines, panel),
    failure(output) {
      const status = EXIT_STATUS.exec(output);
      return { outcome: status ? `exit ${status[1]}` : "", output: output.slice(0, status?.index) };
    },
  };
}

const read: Presentation = {
  isGlance: true,
  subject: ({ args }, context) => pathsIn(args.path, context),
  outcome(call) {
    const { numbers = [] } = parseNumbered(outputOf(call)) ?? {};
    if (numbers.length === 0) return "";
    return numbers[0] === 1 ? plural(numbers.length, "line") : `lines ${numbers[0]}–${numbers.at(-1)}`;
  },
  body(call, panel) {
    const file = panel.expanded ? parseNumbered(outputOf(call)) : undefined;
    if (!file?.lines.length) return whenExpanded(call, panel);
    const path = strings(call.args.path)
      .join()
      .replace(/:[^/\\.]*$/, "");
    return [...sourceLines(path, file.lines, file.numbers, panel), ...outputHead(file.notes, 0, panel)];
  },
};

function writtenLines({ args }: ToolCallState): string[] {
  const content = strings(args.content).join();
  return content === "" ? [] : content.replace(/\n$/, "").split("\n");
}

const write: Presentation = {
  subject: ({ args }, context) => pathsIn(args.path, context),
  outcome: (call) => plural(writtenLines(call).length, "line"),
  body: (call, panel) =>
    headOf(writtenLines(call), FOLDED_LINES.written, panel, (lines) => {
      const numbers = lines.map((_, index) => index + 1);
      return lines.length === 0 ? [] : sourceLines(strings(call.args.path).join(), lines, numbers, panel);
    }),
};

export function diffOf(call: ToolCallState): string {
  return strings(detail(call, "diff")).join();
}

const edit: Presentation = {
  subject(call, context) {
    const headers = strings(call.args.input)
      .join()
      .matchAll(/^\[(.+)#\w+\]/gm);
    const named = [...new Set(headers.map((match) => match[1]))];
    return pathsIn(detail(call, "paths") ?? call.args.path ?? named, context);
  },
  outcome(call, { theme }) {
    const count = (sign: RegExp): number => diffOf(call).match(sign)?.length ?? 0;
    const [added, removed] = [count(/^\+/gm), count(/^-/gm)];
    const parts = [
      added && theme.fg("toolDiffAdded", `+${added}`),
      removed && theme.fg("toolDiffRemoved", `−${removed}`),
    ];
    return parts.filter(Boolean).join(" ");
  },
  body(call, panel) {
    if (diffOf(call) === "") return outputHead(outputOf(call), FOLDED_LINES.output, panel);
    const longest = panel.expanded ? Number.POSITIVE_INFINITY : FOLDED_ROWS_PER_DIFF_LINE * panel.width;
    const rows = parseDiff(diffOf(call)).map((row) => ({ ...row, text: truncate(row.text, longest) }));
    return headOf(rows, FOLDED_LINES.diff, panel, (shown) => renderDiff(shown, panel.width, panel.context.theme));
  },
};

const search: Presentation = {
  isGlance: true,
  subject: ({ args }, context) =>
    [strings(args.pattern).join(), pathsIn(args.paths ?? args.path, context)].filter(Boolean).join(" in "),
  outcome(call) {
    const matches = counted(detail(call, "matchCount"), "match", "matches");
    const files = matches.startsWith("0") ? "" : counted(detail(call, "fileCount"), "file");
    return [matches, files].filter(Boolean).join(" in ");
  },
  body: whenExpanded,
};

/** Any other tool: a lone argument stands for itself, and several are named. */
const general: Presentation = {
  subject({ args }) {
    const entries = Object.entries(args);
    const lone = entries.length === 1 ? strings(entries[0]?.[1]).join(", ") : "";
    const spell = (value: unknown): string =>
      typeof value === "string" && /^\S+$/.test(value) ? value : JSON.stringify(value);
    return lone || entries.map(([name, value]) => `${name}=${spell(value)}`).join(" ");
  },
  body: (call, panel) => outputHead(outputOf(call), FOLDED_LINES.output, panel),
};

function fieldsOf(list: unknown): JsonObject[] {
  return Array.isArray(list) ? list.filter(isJsonObject) : [];
}

const askUser: Presentation = {
  subject: ({ args }) =>
    fieldsOf(args.questions)
      .flatMap(({ header }) => strings(header))
      .join(", "),
  outcome: (call) => (detail(call, "cancelled") ? "dismissed" : ""),
  body: (call, { context: { theme }, width }) =>
    fieldsOf(detail(call, "answers")).flatMap(({ question, answer, notes }) => {
      const reply = sanitize(strings([answer, notes]).filter(Boolean).join(" · ") || "Chat about this");
      return wrapLines(`${theme.fg("muted", `${sanitize(String(question))} →`)} ${theme.fg("text", reply)}`, width);
    }),
};

const todo: Presentation = {
  subject: ({ args }) => strings([args.action, args.id]).join(" "),
  body(call, panel) {
    const todos = fieldsOf(detail(call, "todos") ?? [detail(call, "todo")]);
    if (todos.length === 0 || panel.expanded) return general.body(call, panel);
    const lines = todos.map(({ title, status }) => `${status === "closed" || status === "done" ? "☑" : "☐"} ${title}`);
    return outputHead(lines.join("\n"), FOLDED_LINES.written, panel);
  },
};

const PRESENTATIONS = new Map<string, Presentation>([
  ["bash", shell(FOLDED_LINES.output)],
  ["powershell", shell(FOLDED_LINES.output)],
  ["!", shell(FOLDED_LINES.ownCommand)],
  ["!!", shell(FOLDED_LINES.ownCommand)],
  ["read", read],
  ["write", write],
  ["edit", edit],
  ["apply_patch", edit],
  ["search", search],
  ["grep", search],
  ["find", search],
  ["ls", search],
  ["todo", todo],
  ["ask_user_question", askUser],
]);

export function presentationOf(toolName: string): Presentation {
  return PRESENTATIONS.get(toolName) ?? general;
}
