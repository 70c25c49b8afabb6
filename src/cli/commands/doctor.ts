// `atomic doctor`: one screen that says what is set up and what is wrong. It never prints a credential.

import { styleText } from "node:util";
import { messageOf, UserError } from "../../platform/errors.ts";
import { APP_NAME, VERSION } from "../../platform/product.ts";
import { sanitizeLine } from "../../render/sanitize.ts";
import { parseArguments } from "../arguments.ts";
import { checkConfiguration } from "../doctor/configuration.ts";
import { attempt, type Finding, type Topic } from "../doctor/finding.ts";
import { checkModel } from "../doctor/live.ts";
import { checkPrograms, checkTerminal } from "../doctor/machine.ts";
import { takeStdout } from "../modes/output.ts";
import { servicesWithoutSession } from "../startup/session-options.ts";

const USAGE = `Usage: ${APP_NAME} doctor [--approve] [--live [--model <pattern>] [--thinking <level>]]
Checks your settings, credentials, extensions and terminal. Exits 1 if anything is broken.
--live also sends the model a small test with a tool call, and reports what works.
`;

const MARKS: Record<Finding["status"], string> = {
  good: styleText("green", "✓"),
  absent: styleText("dim", "·"),
  warning: styleText("yellow", "!"),
  error: styleText("red", "✗"),
};

export async function run(argv: string[]): Promise<number> {
  const { options, words } = parseArguments(argv);
  const isLive = words.length > 0;
  if (!words.every((word) => word.kind === "flag" && word.name === "live" && word.inline === undefined))
    throw new UserError(USAGE.trimEnd());
  if (options.help) {
    await Bun.stdout.write(USAGE);
    return 0;
  }
  // Both look at the real stdout, which is then kept from extensions.
  const stream = process.stdout;
  const terminal = checkTerminal();
  const output = takeStdout();
  const services = await servicesWithoutSession(options).catch(messageOf);
  const topics = [...(await checkConfiguration(services)), terminal, await checkPrograms()];
  output.write(`${APP_NAME} ${VERSION}, ${process.platform} ${process.arch}, Bun ${Bun.version}\n`);
  for (const topic of topics) output.write(describe(topic, stream));
  if (isLive && typeof services !== "string") {
    await output.flush();
    const live = { title: "Model", findings: await attempt(() => checkModel(services, options)) };
    topics.push(live);
    output.write(describe(live, stream));
  }
  await output.flush();
  return topics.some(({ findings }) => findings.some(({ status }) => status === "error")) ? 1 : 0;
}

function describe({ title, findings }: Topic, stream: NodeJS.WriteStream): string {
  const rows = findings.map(({ status, text }) => `  ${MARKS[status]} ${sanitizeLine(text)}\n`);
  return `\n${styleText("bold", title, { stream })}\n${rows.join("")}`;
}
