// One run: an agent works on a task in a throwaway home, and the hidden tests judge it.

import { appendFileSync } from "node:fs";
import { resolve } from "node:path";
import type { ModelRequest, Reply } from "../../test/support/scripted-model.ts";
import { AGENT, Workspace } from "../../test/support/workspace.ts";
import { changes, checkOut, judge } from "./project.ts";
import { formatReply } from "./reply.ts";
import { type AgentName, type RunName, type RunResult, readResult, runFile } from "./store.ts";
import { findTask } from "./tasks.ts";
import { declarations, type Exchange, measure, PRICES } from "./usage.ts";

const CONTEXT_WINDOW = 1_000_000;
const MAX_REQUESTS = 100;
/** How long an agent waits for a reply. A player is much slower than a hosted model. */
const REPLY_TIMEOUT_MS = 3_600_000;

export interface Model {
  id: string;
  /** `news` is what the request adds to the one before. To throw is to abandon the run. */
  answer(request: ModelRequest, news: string): Promise<Reply>;
}

function commandOf(agent: AgentName): string[] {
  const [program, ...args] = (agent === "pi" ? process.env.PEER?.split(" ") : AGENT) ?? [];
  if (!program) throw new Error("set PEER to the command that runs pi");
  const found = Bun.which(program.includes("/") ? resolve(program) : program);
  if (!found) throw new Error(`cannot run ${program}; set ${agent === "pi" ? "PEER" : "AGENT"} to the agent's command`);
  return [found, ...args];
}

function configure(w: Workspace, id: string): void {
  const models = [{ id, contextWindow: CONTEXT_WINDOW, maxTokens: 16_000, cost: PRICES }];
  const trial = { baseUrl: `${w.model.url}/v1`, api: "openai-completions", apiKey: "trial", models };
  w.config("models.json", { providers: { trial } });
  w.config("settings.json", { defaultProvider: "trial", defaultModel: id, httpIdleTimeoutMs: REPLY_TIMEOUT_MS });
}

function newsOf(request: ModelRequest, previous: ModelRequest | undefined): string {
  const sections: string[] = [];
  if (request.system !== previous?.system) sections.push(`[system]\n${request.system}`);
  const tools = declarations(request);
  if (!previous || tools !== declarations(previous)) sections.push(`[tools]\n${tools}`);
  const fresh = request.messages.slice(request.messages.findLastIndex(({ role }) => role === "assistant") + 1);
  return [...sections, ...fresh.map(({ role, text }) => `[${role}]\n${text}`)].join("\n\n");
}

/** Plays a run to its end and stores its result, transcript, diff and test output. */
export async function play(run: RunName, model: Model): Promise<RunResult> {
  if (await readResult(run)) throw new Error("this run has been played; name another round");
  const task = findTask(run.task);
  using w = new Workspace({ agent: commandOf(run.agent), contextWindow: CONTEXT_WINDOW });
  configure(w, model.id);
  await checkOut(w, task, task.from);

  const transcript = runFile(run, "transcript.txt");
  await Bun.write(transcript, `${w.agent.join(" ")}, played by ${model.id}\n`);
  const record = (title: string, text: string): void => appendFileSync(transcript, `\n======== ${title}\n${text}\n`);

  const exchanges: Exchange[] = [];
  async function exchange(request: ModelRequest): Promise<Reply> {
    if (exchanges.length === MAX_REQUESTS) return { error: { status: 400, message: "the run is out of requests" } };
    const news = newsOf(request, exchanges.at(-1)?.request);
    record(`request ${exchanges.length + 1}`, news);
    const reply = await model.answer(request, news);
    exchanges.push({ request, reply });
    record(`reply ${exchanges.length}`, formatReply(reply));
    return reply;
  }

  const abandoned = Promise.withResolvers<never>();
  let latest: { raw: string; reply: Promise<Reply> } | undefined;
  function answer(request: ModelRequest): Promise<Reply> {
    // An agent that tires of waiting sends the same request again, which must not count twice.
    if (request.raw !== latest?.raw) {
      const reply = new Promise<Reply>((resolve) => exchange(request).then(resolve, abandoned.reject));
      latest = { raw: request.raw, reply };
    }
    return latest.reply;
  }

  const { code, stderr } = await Promise.race([w.run(["-p", task.prompt], answer), abandoned.promise]);
  record(`exit code ${code}`, stderr);
  if (exchanges.length === 0) throw new Error(`the agent exited with code ${code} before any request\n${stderr}`);

  await Bun.write(runFile(run, "changes.diff"), await changes(w));
  const { passed, output } = await judge(w, task);
  await Bun.write(runFile(run, "tests.txt"), output);
  const result: RunResult = { solved: passed, model: model.id, ...measure(exchanges) };
  await Bun.write(runFile(run, "result.json"), JSON.stringify(result, null, 2));
  return result;
}
