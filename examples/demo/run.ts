// `npm run demo`: the real binary fixes a failing test in a temporary copy of ./project.
// No key is needed, since the model is a script: it gives these replies whatever it is asked.

import { cpSync } from "node:fs";
import { join } from "node:path";
import type { Reply, Step } from "../../test/support/scripted-model.ts";
import { header, Workspace } from "../../test/support/workspace.ts";

const PROMPT = "Make the failing test pass.";
const FIX = "  return Math.round(sum * (1 - discount / 100));";
const AFTERWARDS =
  "I am a scripted model, and the script is over. Leave with `/quit`, and run `atomic` with a real one.";

const inTerminal = process.stdin.isTTY && process.stdout.isTTY;
const pace: Reply = inTerminal ? { chunkChars: 4, chunkDelayMs: 15 } : {};
/** Time to read each step. */
const pauseMs = inTerminal ? 1_000 : 0;

const script: Step[] = [
  { text: "I'll run the test first.", calls: [{ name: "bash", args: { command: "node check.js" } }] },
  { text: "The discount is wrong.", calls: [{ name: "search", args: { pattern: "sum - discount" } }] },
  ({ result }) => ({
    text: "The code subtracts it as cents, but it is a percentage.",
    calls: [{ name: "edit", args: { input: `${header(result)}\nreplace 7..7:\n+${FIX}` } }],
  }),
  { calls: [{ name: "bash", args: { command: "node check.js" } }] },
  ({ result }) => ({
    text: `\`total\` in **cart.js** now treats the discount as a percentage. The test says:\n\n\`\`\`\n${result.trim()}\n\`\`\``,
  }),
];

async function runDemo(): Promise<number> {
  using workspace = new Workspace({ contextWindow: 200_000 });
  cpSync(join(import.meta.dir, "project"), workspace.project, { recursive: true });
  workspace.model.play(async (request) => {
    await Bun.sleep(pauseMs);
    const step = script.shift() ?? { text: AFTERWARDS };
    return { ...pace, ...(typeof step === "function" ? await step(request) : step) };
  });

  console.log(`The model in this demo is scripted; the agent and its tools are real.\n> ${PROMPT}\n`);
  const { TERM, COLORTERM, TERM_PROGRAM, NO_COLOR } = process.env;
  const agent = Bun.spawn([...workspace.agent, "--name", "demo with a scripted model", PROMPT], {
    cwd: workspace.project,
    env: { ...workspace.env, HOME: workspace.root, TERM, COLORTERM, TERM_PROGRAM, NO_COLOR },
    stdio: [inTerminal ? "inherit" : "ignore", "inherit", "inherit"],
  });
  return await agent.exited;
}

process.exit(await runDemo());
