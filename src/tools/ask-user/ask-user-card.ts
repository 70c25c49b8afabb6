import { type Card, objectsIn, stringsIn } from "../card.ts";
import { CHAT_LABEL } from "./questions.ts";

export const askUserCard: Card = {
  subject: ({ args }) => stringsIn(objectsIn(args.questions).map(({ header }) => header)).join(", "),
  outcome: ({ details }) => (details.cancelled ? "dismissed" : ""),
  body: ({ details }) => ({
    type: "answers",
    answers: objectsIn(details.answers).map(({ question, answer, notes }) => ({
      question: String(question),
      answer: stringsIn([answer, notes]).filter(Boolean).join(" · ") || CHAT_LABEL,
    })),
  }),
};
