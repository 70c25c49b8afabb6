import { errorResult, parametersOf, parseArguments, type Tool, type ToolResult, textResult } from "../tool.ts";
import type { ToolSession } from "../tool-session.ts";
import { askThroughPlainDialogs } from "./plain-dialogs.ts";
import {
  CHAT_LABEL,
  CUSTOM_LABEL,
  NEXT_LABEL,
  type Question,
  questionnaireSchema,
  type Replies,
  type Reply,
} from "./questions.ts";

const NAME = "ask_user_question";
const RESERVED_LABELS = ["Other", CUSTOM_LABEL, CHAT_LABEL, NEXT_LABEL];

interface Answer {
  questionIndex: number;
  question: string;
  kind: Reply["kind"];
  answer: string;
  selected?: string[];
  notes?: string;
  preview?: string;
}

type ErrorCode = "no_ui" | "duplicate_question" | "duplicate_option_label" | "reserved_label";

interface AskUserDetails {
  answers: Answer[];
  cancelled: boolean;
  error?: ErrorCode;
}

export function createAskUserTool({ environment }: ToolSession): Tool<{ questions: Question[] }> {
  return {
    name: NAME,
    kind: "control",
    readOnly: true,
    label: "Ask",
    description:
      "Ask the user multiple-choice questions when a decision is theirs to make. " +
      "Put the option you recommend first. A free-text choice is added for you.",
    parameters: parametersOf(questionnaireSchema),
    isUsable: () => environment.ui !== undefined,
    executionMode: "sequential",
    parse: (raw) => parseArguments(NAME, questionnaireSchema, raw),
    async execute({ questions }, { signal }) {
      const refusal = checkQuestions(questions);
      if (refusal) return refusal;
      const { ui } = environment;
      if (!ui) return refuse("no_ui", "Nobody can answer in this mode. Decide yourself, and state what you assumed.");
      const replies = await (ui.askQuestions
        ? ui.askQuestions(questions, { signal })
        : askThroughPlainDialogs(ui, questions, signal));
      return replies ? report(questions, replies) : declined();
    },
  };
}

function checkQuestions(questions: readonly Question[]): ToolResult<AskUserDetails> | undefined {
  const repeated = firstRepeat(questions.map(({ question }) => question));
  if (repeated) return refuse("duplicate_question", `"${repeated}" is asked twice. Ask each question once.`);
  for (const { options } of questions) {
    const labels = options.map(({ label }) => label);
    const twice = firstRepeat(labels);
    if (twice) return refuse("duplicate_option_label", `Two options are labelled "${twice}". Make the labels differ.`);
    const reserved = labels.find((label) => RESERVED_LABELS.some((word) => fold(word) === fold(label)));
    if (reserved) return refuse("reserved_label", `The interface adds "${reserved}" itself. Remove or rename it.`);
  }
  return undefined;
}

function fold(text: string): string {
  return text.trim().toLowerCase();
}

function firstRepeat(texts: readonly string[]): string | undefined {
  return texts.find((text, index) => texts.findIndex((other) => fold(other) === fold(text)) < index);
}

function refuse(error: ErrorCode, message: string): ToolResult<AskUserDetails> {
  return errorResult(message, { answers: [], cancelled: true, error });
}

function declined(): ToolResult<AskUserDetails> {
  const text = "The user dismissed the questions without answering. That approves none of the options.";
  return textResult(text, { answers: [], cancelled: true });
}

function report(questions: readonly Question[], replies: Replies): ToolResult<AskUserDetails> {
  const answers = questions.flatMap(({ question }, questionIndex): Answer[] => {
    const reply = replies[questionIndex];
    return reply ? [{ questionIndex, question, kind: reply.kind, notes: reply.notes, ...answerOf(reply) }] : [];
  });
  const result = textResult(answers.map(describe).join("\n"), { answers, cancelled: false });
  const waitsForUser = answers.some(({ kind, answer }) => kind === "chat" && answer === "");
  return waitsForUser ? { ...result, terminate: true } : result;
}

function answerOf(reply: Reply): Pick<Answer, "answer" | "selected" | "preview"> {
  switch (reply.kind) {
    case "option":
      return { answer: reply.option.label, preview: reply.option.preview };
    case "multi": {
      const selected = reply.options.map(({ label }) => label);
      return { answer: selected.join(", "), selected };
    }
    case "custom":
    case "chat":
      return { answer: reply.text };
  }
}

function describe({ question, kind, answer, notes }: Answer): string {
  const quote = JSON.stringify;
  if (kind === "chat") {
    const opening = answer ? `They say: ${quote(answer)}` : "Wait for their next message.";
    return `The user wants to discuss ${quote(question)} before choosing. ${opening}`;
  }
  return `${quote(question)}=${quote(answer)}${notes ? ` (note: ${quote(notes)})` : ""}`;
}
