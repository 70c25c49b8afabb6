// `atomic doctor`: one screen that says what is set up and what is wrong. It never prints a credential.

import { styleText } from "node:util";
import { messageOf, UserError } from "../../platform/errors.ts";
import { APP_NAME, VERSION } from "../../platform/product.ts";
import { sanitizeLine } from "../../render/sanitize.ts";
import { parseArguments } from "../arguments.ts";
import { servicesWithoutSession } from "../startup/session-options.ts";
import { stdout, takeStdout } from "../stdout.ts";
import { checkConfiguration } from "./configuration.ts";
import { attempt, type Finding, type Topic } from "./finding.ts";
import { checkModel } from "./live.ts";
import { checkPrograms, checkTerminal } from "./machine.ts";

export const HELP = `Usage: ${APP_NAME} doctor [--approve] [--live [--model <pattern>] [--thinking <level>]]
Checks your settings, credentials, extensions and terminal. Exits 1 if anything is broken.
--live also sends the model a small test with a tool call, and reports what works.`;

const MARKS: Record<Finding["status"], string> = {
  good: styleText("green", "✓"),
  absent: styleText("dim", "·"),
  warning: styleText("yellow", "!"),
  error: styleText("red", "✗"),
};

export async function run(argv: string[]): Promise<number> {
  const { options, words } = parseArguments(argv);
  if (!words.every((word) => word.kind === "flag" && word.name === "live" && word.inline === undefined))
    throw new UserError(HELP);
  // Both look at the real stdout, which is then kept from extensions.
  const stream = process.stdout;
  const terminal = checkTerminal();
  takeStdout();
  const services = await servicesWithoutSession(options).catch(messageOf);
  const topics = [...(await checkConfiguration(services)), terminal, await checkPrograms()];
  stdout.print(`${APP_NAME} ${VERSION}, ${process.platform} ${process.arch}, Bun ${Bun.version}`);
  const show = ([title, findings]: Topic): boolean => {
    stdout.print(`\n${styleText("bold", title, { stream })}`);
    for (const { status, text } of findings) stdout.print(`  ${MARKS[status]} ${sanitizeLine(text)}`);
    return findings.every(({ status }) => status !== "error");
  };
  const passed = topics.map(show);
  if (words.length > 0 && typeof services !== "string") {
    passed.push(show(["Model", await attempt(() => checkModel(services, options))]));
  }
  return passed.includes(false) ? 1 : 0;
}
