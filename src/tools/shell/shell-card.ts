import { type Card, stringsIn } from "../card.ts";

export function exitNotice(exitCode: number): string {
  return `Command exited with code ${exitCode}`;
}

export function shellCard(folded = 5): Card {
  return {
    subject: ({ args }) => stringsIn(args.command ?? args.cmd).join(" "),
    body: ({ output }) => ({ type: "text", text: output, keep: "tail", folded }),
    failure({ output, details: { exitCode } }) {
      if (typeof exitCode !== "number") return { outcome: "", output };
      const notice = exitNotice(exitCode);
      return {
        outcome: `exit ${exitCode}`,
        output: output.endsWith(notice) ? output.slice(0, -notice.length) : output,
      };
    },
  };
}
