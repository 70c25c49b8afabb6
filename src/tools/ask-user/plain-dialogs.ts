// Asks the questions with nothing but lists and text fields, which is all that an RPC client offers.

import {
  CHAT_LABEL,
  CUSTOM_LABEL,
  NEXT_LABEL,
  type Question,
  type QuestionOption,
  type QuestionUI,
  type Replies,
  type Reply,
} from "./questions.ts";

export async function askThroughPlainDialogs(
  ui: QuestionUI,
  questions: readonly Question[],
  signal: AbortSignal,
): Promise<Replies | undefined> {
  const replies: Reply[] = [];
  for (const question of questions) {
    const reply = await (question.multiSelect ? askForMany : askForOne)(ui, question, signal);
    if (!reply) return undefined;
    replies.push(reply);
    if (reply.kind === "chat") break;
  }
  return replies;
}

async function askForOne(ui: QuestionUI, question: Question, signal: AbortSignal): Promise<Reply | undefined> {
  const labels = question.options.map(({ label }) => label);
  const chosen = await ui.select(titleOf(question), [...labels, CUSTOM_LABEL, CHAT_LABEL], { signal });
  if (chosen === undefined) return undefined;
  if (chosen === CHAT_LABEL) return askForText(ui, question, "chat", signal);
  if (chosen === CUSTOM_LABEL) return askForText(ui, question, "custom", signal);
  const option = question.options.find(({ label }) => label === chosen);
  return option ? { kind: "option", option } : { kind: "custom", text: chosen };
}

async function askForMany(ui: QuestionUI, question: Question, signal: AbortSignal): Promise<Reply | undefined> {
  const ticked = new Set<QuestionOption>();
  for (;;) {
    const rows = question.options.map((option) => `[${ticked.has(option) ? "x" : " "}] ${option.label}`);
    const chosen = await ui.select(titleOf(question), [...rows, NEXT_LABEL, CHAT_LABEL], { signal });
    if (chosen === CHAT_LABEL) return askForText(ui, question, "chat", signal);
    if (chosen === NEXT_LABEL) return { kind: "multi", options: question.options.filter((one) => ticked.has(one)) };
    const option = question.options.find(({ label }, index) => chosen === rows[index] || chosen === label);
    if (!option) return undefined;
    if (!ticked.delete(option)) ticked.add(option);
  }
}

async function askForText(
  ui: QuestionUI,
  { question }: Question,
  kind: "custom" | "chat",
  signal: AbortSignal,
): Promise<Reply | undefined> {
  const text = await ui.input(question, undefined, { signal });
  return text === undefined ? undefined : { kind, text: text.trim() };
}

function titleOf({ question, options }: Question): string {
  const described = options.filter(({ description }) => description);
  return [question, ...described.map(({ label, description }) => `${label}: ${description}`)].join("\n");
}
