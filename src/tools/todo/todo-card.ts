import { type Card, objectsIn, stringsIn } from "../card.ts";

export const todoCard: Card = {
  subject: ({ args }) => stringsIn([args.action, args.id]).join(" "),
  body({ details }, isOpen) {
    const rows = objectsIn(details.todos ?? details.todo).map(
      ({ title, status }) => `${status === "closed" || status === "done" ? "☑" : "☐"} ${title}`,
    );
    return isOpen || rows.length === 0 ? undefined : { type: "text", text: rows.join("\n"), folded: 8 };
  },
};
