// Whole runs of an agent, which the peer can play too.

import { CHARACTERS_PER_TOKEN } from "../src/providers/tokens.ts";
import type { ModelRequest } from "../test/support/scripted-model.ts";
import { call, type Workspace } from "../test/support/workspace.ts";
import { median } from "./median.ts";
import { section, writeLongSession } from "./samples.ts";
import { Screen } from "./screen.ts";

export type Figures = Record<string, number>;

interface Scenario {
  /** The highest acceptable agent/peer ratio of each figure. */
  goals: Figures;
  measure(w: Workspace): Promise<Figures>;
}

async function timedRun(
  w: Workspace,
  ...args: Parameters<Workspace["run"]>
): Promise<{ wallMs: number; peakMb: number }> {
  const start = performance.now();
  const { code, stderr, peakMb } = await w.run(...args);
  if (code !== 0) throw new Error(`exit ${code}: ${stderr}`);
  return { wallMs: performance.now() - start, peakMb };
}

/** Input tokens at list price. What a request starts with in common with the one before it comes from the cache. */
function bill(requests: ModelRequest[]): number {
  const price = { cached: 0.1, written: 1.25 };
  let previous: string[] = [];
  let bytes = 0;
  for (const { raw } of requests) {
    const { tools, messages }: { tools?: unknown; messages: unknown[] } = JSON.parse(raw);
    const parts = [tools, ...messages].map((part) => JSON.stringify(part ?? ""));
    let isCached = true;
    for (const [index, part] of parts.entries()) {
      isCached &&= part === previous[index];
      bytes += part.length * (isCached ? price.cached : price.written);
    }
    previous = parts;
  }
  return bytes / CHARACTERS_PER_TOKEN;
}

export const agentScenarios: Record<string, Scenario> = {
  bill: {
    goals: { tokens: 0.45 },
    async measure(w) {
      const source = (file: number): string =>
        Array.from({ length: 150 }, (_, n) => `export const value${file}_${n} = compute(${n});\n`).join("");
      const script = Array.from({ length: 300 }, (_, n) =>
        call("read", { path: w.write(`src/file${n}.ts`, source(n)) }),
      );
      const prompt = "NEVER_TOUCH_BILLING";
      await timedRun(w, ["-p", prompt], script);
      const kept = [prompt, ...Array.from({ length: 15 }, (_, n) => `value${299 - n}_75 `)];
      if (!kept.every((text) => w.model.last.raw.includes(text)))
        throw new Error("the prompt or a recent result is gone");
      return { tokens: bill(w.model.requests) };
    },
  },
  print: {
    goals: { wallMs: 0.1, peakMb: 0.4, requestBytes: 1.2 },
    async measure(w) {
      return { ...(await timedRun(w, ["-p", "hello"])), requestBytes: w.model.last.raw.length };
    },
  },
  tools: {
    goals: { wallMs: 0.22 },
    async measure(w) {
      w.write("a.ts", "export const value = 1;\n".repeat(40));
      const script = Array.from({ length: 200 }, (_, n) =>
        n % 2 ? call("bash", { command: `echo ${n}` }) : call("read", { path: "a.ts" }),
      );
      const { wallMs } = await timedRun(w, ["-p", "go"], script);
      if (!w.model.last.result.includes("199")) throw new Error("the tool calls did not all run");
      return { wallMs };
    },
  },
  launch: {
    goals: { firstPromptMs: 0.1, peakMb: 0.45 },
    async measure(w) {
      const screen = new Screen(w, []);
      return { firstPromptMs: await screen.firstPrompt(), peakMb: (await screen.stop()).peakMb };
    },
  },
  resume: {
    goals: { firstPromptMs: 0.06, keyMs: 0.2, peakMb: 0.35 },
    async measure(w) {
      const screen = new Screen(w, ["--session", writeLongSession(w, 10_000)]);
      const firstPromptMs = await screen.firstPrompt();
      if (w.model.last.messages.length < 10_000) throw new Error("the session was not resumed whole");
      await Bun.sleep(1500);
      const echoes: number[] = [];
      for (const key of "BCDFJLNPQ") {
        await Bun.sleep(80);
        echoes.push(await screen.typeUntil(`${key}zz`, `${key}zz`));
      }
      return { firstPromptMs, keyMs: median(echoes), peakMb: (await screen.stop()).peakMb };
    },
  },
  stream: {
    goals: { cpuMs: 0.12 },
    async measure(w) {
      const text = `${Array.from({ length: 400 }, (_, n) => section(n)).join("")}\u03a9`;
      w.model.play([{ text, chunkChars: 32, chunkDelayMs: 2 }]);
      const screen = new Screen(w, []);
      await screen.firstPrompt();
      await screen.typeUntil("", Buffer.from("\u03a9").toString("latin1"));
      return { cpuMs: (await screen.stop()).cpuMs };
    },
  },
};
