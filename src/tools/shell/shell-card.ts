import { type Card, stringsIn } from "../card.ts";

export function exitNotice(exitCode: number): string {
  return `Command exited with code ${exitCode}`;
}

/** It tells the model what was left out and where that is. A folded card has a hint of its own. */
const SAVED_NOTICE = /^\[.*\]\nFull output: .*$/m;
/** It tells the model how to follow a job. The title says enough. */
const JOB_NOTICE = /(?:^\(no output\)\n)?^\[Running in the background as (job \d+)\..*\]$/m;

export function shellCard(folded = 5): Card {
  const shown = (output: string, isOpen: boolean): string =>
    (isOpen ? output : output.replace(SAVED_NOTICE, "")).replace(JOB_NOTICE, "");
  return {
    subject: ({ args }) => stringsIn(args.command ?? args.cmd).join(" "),
    outcome: ({ output }) => JOB_NOTICE.exec(output)?.[1]?.concat(", in the background") ?? "",
    body: ({ output }, isOpen) => ({ type: "text", text: shown(output, isOpen), keep: "tail", folded }),
    failure({ output, details: { exitCode } }, isOpen) {
      if (typeof exitCode !== "number") return { outcome: "", output };
      const notice = exitNotice(exitCode);
      return {
        outcome: `exit ${exitCode}`,
        output: shown(output.endsWith(notice) ? output.slice(0, -notice.length) : output, isOpen),
      };
    },
  };
}
