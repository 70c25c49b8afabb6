import { type Card, counted, objectsIn, stringsIn } from "../card.ts";

/** One row, since the live checklist shows the tasks themselves. */
export const todoCard: Card = {
  isGlance: true,
  subject: ({ args, details }) =>
    stringsIn([args.action, objectsIn(details.todo)[0]?.title ?? args.title ?? args.id]).join(" "),
  outcome: ({ details: { todos } }) => counted(Array.isArray(todos) && todos.length, "task"),
};
