// The `job` tool.

import { settleWithin } from "atomic-agent/internal";
import { messageOf, sanitize, UserError } from "atomic-agent/plugin";
import * as z from "zod";
import type { Job } from "./job.ts";

const DEFAULT_WAIT_SECONDS = 300;
/** A program usually answers a line of input within this. */
const REPLY_WAIT_SECONDS = 0.5;
/** A match may begin in earlier output. */
const OVERLAP_CHARS = 4_096;

export const jobParameters = z.object({
  action: z.enum(["list", "output", "wait", "input", "stop"]),
  id: z.coerce.string().optional(),
  pattern: z.string().optional(),
  timeout: z.number().positive().max(3_600).optional(),
  text: z.string().optional(),
});

export async function perform(
  input: z.infer<typeof jobParameters>,
  jobs: readonly Job[],
  signal: AbortSignal,
): Promise<string> {
  const { action, id, pattern, text, timeout } = input;
  if (action === "list") return jobs.map(listRow).join("\n") || "There are no jobs.";
  const job = chosen(jobs, id);
  if (action === "stop") job.stop();
  if (action === "input") {
    if (text === undefined) throw new UserError("input needs text.");
    if (!job.isRunning || !job.process.write) {
      throw new UserError(`Job ${job.id} takes no input: it has ended, or was not started with background: true.`);
    }
    job.process.write(text.endsWith("\n") ? text : `${text}\n`);
  }
  if (action === "wait" || action === "input") {
    const usual = action === "wait" || pattern ? DEFAULT_WAIT_SECONDS : REPLY_WAIT_SECONDS;
    await waitFor(job, pattern ? compile(pattern) : undefined, (timeout ?? usual) * 1_000, signal);
  }
  return `${(await job.read()).trimEnd() || "(no new output)"}\n[Job ${job.id} ${job.status}]`;
}

function listRow({ id, status, process }: Job): string {
  return `${id} ${status}: ${process.command}`;
}

function chosen(jobs: readonly Job[], id: string | undefined): Job {
  const running = jobs.filter(({ isRunning }) => isRunning);
  const candidates = id === undefined ? (running.length > 0 ? running : jobs) : jobs.filter((job) => job.id === id);
  const [job] = candidates;
  if (job && candidates.length === 1) return job;
  if (jobs.length === 0) throw new UserError("There are no jobs. Start one with bash {background: true}.");
  throw new UserError(`Give the id of one of these jobs:\n${jobs.map(listRow).join("\n")}`);
}

function compile(pattern: string): RegExp {
  try {
    return new RegExp(pattern.replace(/^\(\?i\)/, ""), pattern.startsWith("(?i)") ? "im" : "m");
  } catch (error) {
    throw new UserError(`${messageOf(error)}. To match ( [ { . * + or ? itself, put a backslash before it.`);
  }
}

async function waitFor(job: Job, pattern: RegExp | undefined, limitMs: number, signal: AbortSignal): Promise<void> {
  const isMet = (text: string): boolean => !job.isRunning || pattern?.test(sanitize(text)) === true;
  if (isMet(job.unmatched)) return;
  const met = Promise.withResolvers<void>();
  const unsubscribe = job.changes.subscribe(
    ({ length }) => isMet(job.unread.slice(-length - OVERLAP_CHARS)) && met.resolve(),
  );
  job.waiters++;
  try {
    await settleWithin([met.promise], limitMs, signal);
  } finally {
    job.waiters--;
    unsubscribe();
  }
}
