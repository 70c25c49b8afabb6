// The slowest features, each beside a yardstick: the peer, a plain tool, or the cheap way to do the same.

import { join } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import type { Step } from "../test/support/scripted-model.ts";
import { AGENT, call, header, Workspace } from "../test/support/workspace.ts";
import { type TimedCall, timeCommand, timePrompt, timeRpcCommand } from "./cpu-time.ts";
import { median } from "./median.ts";
import { functions, pdfOf, writeSourceTree } from "./samples.ts";

/** Processor time in ms. */
export type Pair = [ours: number, yardstick: number];

interface FeatureScenario {
  /** The highest acceptable ratio to the yardstick. */
  goal: number;
  /** Sets the scenario up, and gives a function that measures it once. */
  prepare(w: Workspace, peer: string[]): () => Promise<Pair>;
}

const EXTENSIONS = ["pi-web-access", "pi-mcp-adapter", "pi-mermaid", "pi-markdown-preview", "pi-prompt-template-model"];
const MODEL_SETTINGS = { defaultProvider: "scripted", defaultModel: "scripted-1" };
const TREE_FILES = 20_000;

function expectIn(text: string, wanted: string): void {
  if (!text.includes(wanted)) throw new Error(`expected ${wanted} in: ${text.slice(0, 200)}`);
}

/** The medians of calls that alternate between ours and the yardstick. */
function mediansOf(calls: TimedCall[]): Pair {
  const side = (parity: number): number => median(calls.filter((_, n) => n % 2 === parity).map(({ cpuMs }) => cpuMs));
  return [side(0), side(1)];
}

/** Each agent keeps its home from run to run, and so its caches. */
function oneTurn(w: Workspace, agent: string[], peer: string[], settings: object = {}): () => Promise<Pair> {
  const [ours, theirs] = [new Workspace({ agent, settings }), new Workspace({ agent: peer, settings })];
  for (const each of [ours, theirs]) w.onDispose(() => each[Symbol.dispose]());
  return async () => [(await timePrompt(ours)).cpuMs, (await timePrompt(theirs)).cpuMs];
}

function rpcCommand(type: string, messages: number): FeatureScenario["prepare"] {
  return (_, peer) => async () => [
    await timeRpcCommand(AGENT, type, messages),
    await timeRpcCommand(peer, type, messages),
  ];
}

export const featureScenarios: Record<string, FeatureScenario> = {
  extensions: {
    goal: 0.15,
    prepare(w, peer) {
      const folder = process.env.THIRD_PARTY;
      if (!folder) throw new Error(`set THIRD_PARTY to a node_modules folder that holds ${EXTENSIONS.join(", ")}`);
      return oneTurn(w, AGENT, peer, { packages: EXTENSIONS.map((name) => join(folder, name)) });
    },
  },
  launcher: {
    goal: 0.2,
    prepare: (w, peer) => oneTurn(w, ["node", join(import.meta.dir, "../bin/atomic.js")], peer),
  },
  checkpoint: {
    goal: 2.5,
    prepare(w) {
      writeSourceTree(w, TREE_FILES);
      // Or git would distrust its index, and read the newest files each time.
      Bun.sleepSync(1100);
      timeCommand(w, "git", "init", "--quiet");
      // One pack is much quicker to write than a file for each object.
      timeCommand(w, "git", "-c", "core.bigFileThreshold=1", "add", "--all");
      timeCommand(w, "git", "-c", "gc.auto=0", "-c", "user.name=a", "-c", "user.email=a@b", "commit", "-qm", "all");
      const prompt = async (enabled: boolean): Promise<number> => {
        w.config("settings.json", { ...MODEL_SETTINGS, rewind: { enabled } });
        return (await timePrompt(w, [call("bash", { command: "true" })])).cpuMs;
      };
      return async () => [(await prompt(true)) - (await prompt(false)), timeCommand(w, "git", "status", "--porcelain")];
    },
  },
  searchPage: {
    goal: 0.25,
    prepare(w) {
      writeSourceTree(w, TREE_FILES);
      const pages = [call("search", { pattern: "rows" }), call("search", { pattern: "rows", skip: 20 })];
      return async () => {
        const [first, second] = (await timePrompt(w, pages)).calls;
        if (!second || second.result === first?.result) throw new Error("there was no second page");
        expectIn(second.result, ".ts#");
        return [second.cpuMs, timeCommand(w, rgPath, "--hidden", "-l", "rows", ".")];
      };
    },
  },
  documentPage: {
    goal: 2,
    prepare(w) {
      const pages = Array.from({ length: 300 }, (_, page) =>
        Array.from(
          { length: 50 },
          (_, n) => `Page ${page} line ${n}: the parser checks each field before it writes anything.`,
        ),
      );
      w.write("a.pdf", pdfOf(pages));
      w.write("a.txt", pages.flat().join("\n"));
      const reads = [1, 2, 3, 4].flatMap((n) =>
        ["a.pdf", "a.txt"].map((name) => call("read", { path: `${name}:${n}000-${n}300` })),
      );
      return async () => {
        const later = (await timePrompt(w, reads)).calls.slice(2);
        for (const { result } of later) expectIn(result, "the parser checks");
        return mediansOf(later);
      };
    },
  },
  blockEdit: {
    goal: 2,
    prepare(w) {
      const edits = Array.from({ length: 12 }, (_, n): Step => {
        const place = n % 2 ? `${5 * n + 1}..${5 * n + 4}` : `block ${5 * n + 1}`;
        const hunk = `replace ${place}:\n+export function changed${n}() {\n+  a();\n+  b(); }\n+// ${n}`;
        return ({ result }) => call("edit", { input: `${header(result)}\n${hunk}` });
      });
      return async () => {
        w.write("a.ts", functions(4_000));
        const later = (await timePrompt(w, [call("read", { path: "a.ts:1-80" }), ...edits])).calls.slice(3);
        for (const name of ["changed10()", "changed11()"]) expectIn(w.text("a.ts"), name);
        return mediansOf(later);
      };
    },
  },
  export: { goal: 1, prepare: rpcCommand("export_html", 10_000) },
  // pi overflows its stack on a tree that is much deeper.
  tree: { goal: 1, prepare: rpcCommand("get_tree", 2_000) },
};
