// `atomic doctor`: one screen that says what is set up and what is wrong. It never prints a credential.

import { styleText } from "node:util";
import { UserError } from "../../platform/errors.ts";
import { APP_NAME, VERSION } from "../../platform/product.ts";
import { sanitizeLine } from "../../render/sanitize.ts";
import { parseArguments } from "../arguments.ts";
import { examineConfiguration } from "../doctor/configuration.ts";
import type { Finding, Topic } from "../doctor/finding.ts";
import { examinePrograms, examineTerminal } from "../doctor/machine.ts";
import { takeStdout } from "../modes/output.ts";

const USAGE = `Usage: ${APP_NAME} doctor [--approve]\nShows what is set up and what is wrong. Exits 1 if anything is broken.\n`;

const MARKS: Record<Finding["status"], string> = {
  good: styleText("green", "✓"),
  absent: styleText("dim", "·"),
  warning: styleText("yellow", "!"),
  error: styleText("red", "✗"),
};

export async function run(argv: string[]): Promise<number> {
  const { options, words } = parseArguments(argv);
  if (words.length > 0) throw new UserError(USAGE.trimEnd());
  if (options.help) {
    await Bun.stdout.write(USAGE);
    return 0;
  }
  // Both look at the real stdout, which is then kept from extensions.
  const stream = process.stdout;
  const terminal = examineTerminal();
  const output = takeStdout();
  const topics = [...(await examineConfiguration(options)), terminal, await examinePrograms()];
  output.write(`${APP_NAME} ${VERSION}, ${process.platform} ${process.arch}, Bun ${Bun.version}\n`);
  for (const topic of topics) output.write(describe(topic, stream));
  await output.flush();
  return topics.some(({ findings }) => findings.some(({ status }) => status === "error")) ? 1 : 0;
}

function describe({ title, findings }: Topic, stream: NodeJS.WriteStream): string {
  const rows = findings.map(({ status, text }) => `  ${MARKS[status]} ${sanitizeLine(text)}\n`);
  return `\n${styleText("bold", title, { stream })}\n${rows.join("")}`;
}
