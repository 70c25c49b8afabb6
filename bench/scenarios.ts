import { call, type Workspace } from "../test/support/workspace.ts";
import { median } from "./median.ts";
import { section, writeLongSession } from "./samples.ts";
import { Screen } from "./screen.ts";

export type Figures = Record<string, number>;

export interface Scenario {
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

export const scenarios: Record<string, Scenario> = {
  print: {
    goals: { wallMs: 0.1, peakMb: 0.4, requestBytes: 2.5 },
    async measure(w) {
      return { ...(await timedRun(w, ["-p", "hello"])), requestBytes: w.model.last.raw.length };
    },
  },
  tools: {
    goals: { wallMs: 0.3 },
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
    goals: { firstPromptMs: 0.2, peakMb: 0.6 },
    async measure(w) {
      const screen = new Screen(w, []);
      return { firstPromptMs: await screen.firstPrompt(), peakMb: (await screen.stop()).peakMb };
    },
  },
  resume: {
    goals: { firstPromptMs: 0.1, keyMs: 0.25, peakMb: 0.4 },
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
    goals: { cpuMs: 0.15 },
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
