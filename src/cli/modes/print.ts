// `-p` and `--mode json`: run the prompts, then print the answer or, as they happen, the events.

import { messageOf, UserError } from "../../platform/errors.ts";
import { APP_NAME } from "../../platform/product.ts";
import type { AssistantMessage } from "../../providers/messages.ts";
import { sanitize } from "../../render/sanitize.ts";
import type { AgentSession } from "../../runtime/agent/agent-session.ts";
import type { SessionEvent } from "../../runtime/agent/events.ts";
import { NO_CREDENTIALS_HELP } from "../../runtime/agent/model-selection.ts";
import type { RunResult } from "../../runtime/extensions/api/run-result.ts";
import { describeExtensionError, type ExtensionError } from "../../runtime/extensions/frontend.ts";
import type { Arguments } from "../arguments.ts";
import { isTerminal, reportDiagnostic, STDIN, STDOUT, tellUser } from "../process.ts";
import { initialPrompts, readPipedInput } from "../startup/initial-prompts.ts";
import { start } from "../startup/start.ts";
import { stdout, takeStdout } from "../stdout.ts";
import { diagnosticOf, forwardEvents, handleSignals } from "./headless.ts";

const EXIT_AT_LIMIT = 3;
const NO_PROMPT_HELP = `There is no prompt. Give one, as in: ${APP_NAME} -p "explain this project"`;
const CUT_OFF_HELP = `The answer was cut off at the model's output limit. To get the rest, run: ${APP_NAME} -c -p continue`;

export async function runPrint(args: Arguments, mode: "print" | "json"): Promise<number> {
  takeStdout();
  const piped = isTerminal(STDIN) ? "" : await readPipedInput();
  const { runtime, inputs } = await start(args);
  handleSignals(() => [runtime.session]);

  const outcome = new Outcome();
  const quit = Promise.withResolvers<void>();
  const bind = (session: AgentSession): Promise<void> => {
    session.subscribe((event) => outcome.observe(event));
    if (mode === "json") {
      stdout.writeRecord(session.sessionManager.getHeader());
      forwardEvents(session);
    }
    return session.bindExtensions({
      mode,
      print: mode === "print" ? printText : undefined,
      actions: runtime.actions,
      shutdown: quit.resolve,
      onError: (error) => outcome.observeError(error),
    });
  };
  runtime.setRebindSession(bind);

  try {
    const prompts = await initialPrompts(inputs, runtime.session, piped);
    if (prompts.length === 0) throw new UserError(runtime.session.model ? NO_PROMPT_HELP : NO_CREDENTIALS_HELP);
    await bind(runtime.session);
    for (const { text, images } of prompts) {
      await runtime.session.waitForIdle();
      await runtime.session.prompt(text, { images });
      await Promise.race([runtime.session.waitForBackgroundWork(), quit.promise]);
      if (outcome.failed) break;
    }
    if (mode === "print") outcome.printAnswer();
    // An extension may set the exit code, as a workflow does that stops to wait for approval.
    return (await outcome.report(runtime.session)) || Number(process.exitCode ?? 0);
  } finally {
    await runtime.dispose();
  }
}

/** A program gets the text as it is; a terminal must not be driven by it. */
function printText(text: string): void {
  stdout.print(isTerminal(STDOUT) ? sanitize(text) : text);
}

/** Follows the events, says on stderr what the user should know, and decides the exit code. */
class Outcome {
  #answer: AssistantMessage | undefined;
  #result: RunResult | undefined;
  #commandFailed = false;
  #isCutOff = false;
  /** A limit stops each run that follows it, for the same reason. */
  #lastRemark: string | undefined;
  /** A failure to save comes as a notice first, and need not be told again at the end. */
  #lastError: string | undefined;

  observe(event: SessionEvent): void {
    if (event.type === "message_end" && event.message.role === "assistant") this.#answer = event.message;
    if (event.type === "agent_settled") this.#result = event.result;
    const remark = diagnosticOf(event);
    if (!remark) return;
    if (remark.message !== this.#lastRemark) reportDiagnostic(remark);
    this.#lastRemark = remark.message;
    if (remark.type === "error") this.#lastError = remark.message;
  }

  observeError(error: ExtensionError): void {
    this.#commandFailed ||= error.event.startsWith("command");
    tellUser(`${APP_NAME}: ${describeExtensionError(error)}`);
  }

  get failed(): boolean {
    return this.#commandFailed || (this.#result !== undefined && this.#result.status !== "completed");
  }

  printAnswer(): void {
    const [answer, result] = [this.#answer, this.#result];
    this.#isCutOff = answer?.stopReason === "length";
    if (result && "value" in result) {
      if (result.status === "completed") printText(JSON.stringify(result.value));
    } else if (answer && answer.stopReason !== "error" && answer.stopReason !== "aborted") {
      for (const block of answer.content) if (block.type === "text") printText(block.text);
    }
  }

  async report({ sessionManager }: AgentSession): Promise<number> {
    const savingProblem = await Promise.try(() => void sessionManager.flush()).catch(messageOf);
    const problems = new Set([this.#answerProblem(), savingProblem].flatMap((text) => text ?? []));
    for (const problem of problems) if (problem !== this.#lastError) tellUser(`${APP_NAME}: ${problem}`);
    if (this.#result?.status === "limit") return EXIT_AT_LIMIT;
    return problems.size > 0 || this.failed ? 1 : 0;
  }

  #answerProblem(): string | undefined {
    if (this.#result?.status === "aborted") return "The run was stopped.";
    if (this.#answer?.stopReason === "error") return this.#answer.errorMessage;
    return this.#isCutOff ? CUT_OFF_HELP : undefined;
  }
}
