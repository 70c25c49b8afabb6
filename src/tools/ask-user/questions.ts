import * as z from "zod";

const optionSchema = z.object({
  label: z.string().min(1).max(60),
  description: z.string(),
  preview: z.string().optional().describe("Markdown shown beside the option"),
});

const questionSchema = z.object({
  question: z.string().min(1),
  header: z.string().max(16),
  multiSelect: z.boolean().optional(),
  options: z.array(optionSchema).min(2).max(4),
});

export const questionnaireSchema = z.object({ questions: z.array(questionSchema).min(1).max(4) });

export type Question = z.infer<typeof questionSchema>;
export type QuestionOption = z.infer<typeof optionSchema>;

/** The rows that the interface adds to a question's own options. */
export const CUSTOM_LABEL = "Type something.";
export const CHAT_LABEL = "Chat about this";
export const NEXT_LABEL = "Next";

export type Reply = { notes?: string } & (
  | { kind: "option"; option: QuestionOption }
  | { kind: "multi"; options: QuestionOption[] }
  | { kind: "custom"; text: string }
  /** The user would rather talk it over, which leaves the later questions unasked. */
  | { kind: "chat"; text: string }
);

/** One reply for each question, in order, with a gap for each that a chat left unanswered. */
export type Replies = (Reply | undefined)[];

interface Cancellable {
  signal?: AbortSignal;
}

/** Whoever can put questions to the user. Every method resolves undefined if the user declines. */
export interface QuestionUI {
  select(title: string, options: string[], dialog?: Cancellable): Promise<string | undefined>;
  input(title: string, placeholder?: string, dialog?: Cancellable): Promise<string | undefined>;
  /** A dialog made for the purpose. Without one, the questions are asked through `select` and `input`. */
  askQuestions?(questions: readonly Question[], dialog?: Cancellable): Promise<Replies | undefined>;
}
