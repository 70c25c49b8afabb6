import { expect, test } from "bun:test";
import { join } from "node:path";
import { createAgentSession, SessionManager, SettingsManager } from "atomic-agent";
import { generatedFiles } from "../../scripts/generate/files.ts";
import { call, Workspace } from "../support/workspace.ts";

const root = join(import.meta.dir, "../..");

/** Runs a program of the user's, which must end by itself. */
async function runProgram(w, command, script = []) {
  w.model.play(script);
  const child = Bun.spawn(command, { cwd: w.project, env: w.env, stderr: "pipe" });
  w.onDispose(() => child.kill("SIGKILL"));
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  return stdout;
}
const example = (name) => [process.execPath, join(root, "examples/sdk", name)];

test("example: a streamed answer", async () => {
  using w = new Workspace();
  expect(await runProgram(w, example("ask.ts"), [{ text: "It is an empty folder." }])).toBe("It is an empty folder.");
  expect(w.model.last.tools).not.toContain("bash");
});

test("example: a custom tool", async () => {
  using w = new Workspace();
  expect(
    await runProgram(w, example("custom-tool.ts"), [
      call("count_stock", { part: "bolt" }),
      ({ result }) => ({ text: result }),
    ]),
  ).toBe("120\n");
});

test("example: a fork", async () => {
  using w = new Workspace();
  await runProgram(w, example("fork.ts"));
  expect(w.model.last.messages.map(({ text }) => text)).toEqual([
    "Read the README.",
    "done",
    "Explain it to an expert.",
  ]);
  expect(w.sessionFiles()).toHaveLength(2);
});

test("a program that never disposes of its session still ends", async () => {
  using w = new Workspace();
  const program = `import { createAgentSession, SessionManager } from ${JSON.stringify(join(root, "src/sdk/index.ts"))};
    const { session } = await createAgentSession({ sessionManager: SessionManager.inMemory() });
    await session.prompt("What files are in the current directory?");`;
  await runProgram(w, [process.execPath, w.write("../main.ts", program)], [call("bash", { command: "ls" })]);
  expect(w.model.requests).toHaveLength(2);
});

test("sessions in one process share no folder, model, setting, tag or tool", async () => {
  using left = new Workspace();
  using right = new Workspace();
  const open = async (w, options) =>
    (
      await createAgentSession({
        agentDir: w.agentDir,
        sessionManager: SessionManager.inMemory(w.project),
        plugins: false,
        ...options,
      })
    ).session;
  const settingsManager = SettingsManager.inMemory({
    defaultProvider: "scripted",
    shellCommandPrefix: "echo PREFIXED",
  });
  const sessions = [await open(left, { settingsManager }), await open(right, { excludeTools: ["write"] })];
  for (const w of [left, right]) w.model.play([call("bash", { command: "pwd" })]);
  await Promise.all(sessions.map((session, index) => session.prompt(`prompt ${index}`)));
  await Promise.all(sessions.map((session) => session.dispose()));

  expect([left.model.last.result.trim(), right.model.last.result.trim()]).toEqual([
    `PREFIXED\n${left.project}`,
    right.project,
  ]);
  expect([left, right].map((w) => w.model.last.tools.includes("write"))).toEqual([true, false]);
  expect(right.model.last.raw).not.toContain("prompt 0");
});

test("RpcClient drives the agent from Node", async () => {
  using w = new Workspace();
  const cliPath = w.write("../atomic", `#!/bin/sh\nexec ${w.agent.join(" ")} "$@"\n`);
  await Bun.$`chmod +x ${cliPath}`;
  const program = `import { RpcClient } from ${JSON.stringify(join(root, "src/sdk/rpc-client.generated.js"))};
    const client = new RpcClient({ cliPath: ${JSON.stringify(cliPath)} });
    await client.start();
    const events = await client.promptAndWait("go");
    await client.waitForIdle();
    const refusal = await client.setModel("no", "such").catch((error) => error.message);
    console.log(JSON.stringify([events.at(-1).type, await client.getLastAssistantText(), refusal]));
    const late = await client.collectEvents(1).catch((error) => error.message);
    const orphan = client.collectEvents().catch((error) => error.message);
    await client.stop();
    console.log(JSON.stringify([late, await orphan, await client.abort().catch((error) => error.message)]));
    await new RpcClient({ cliPath: "/nonexistent" }).start().catch((error) => console.log(error.message));`;
  const [answers, waits, failure] = (
    await runProgram(w, ["node", w.write("../main.mjs", program)], [{ text: "a\u2028b" }])
  ).split("\n");
  expect(JSON.parse(answers)).toEqual(["agent_settled", "a\u2028b", "Model not found: no/such"]);
  expect(waits).toMatch(/within 1 ms.*ended \(exit code 0\).*not running/);
  expect(failure).toContain("/nonexistent could not be started");
});

test("the generated files are up to date; `npm run generate` renews them", async () => {
  for (const [path, contents] of await generatedFiles()) expect(await Bun.file(path).text()).toBe(contents);
});
