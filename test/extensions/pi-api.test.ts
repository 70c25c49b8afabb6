import { expect, test } from "bun:test";
import { Rpc } from "../support/rpc.ts";
import { call, Workspace } from "../support/workspace.ts";
import { install } from "./support.ts";

const IMPORTS = `import * as sdk from "@earendil-works/pi-coding-agent";
  import * as ai from "@earendil-works/pi-ai";
  import * as core from "@earendil-works/pi-agent-core";
  const twice = { name: "twice", label: "Twice", description: "Doubles", parameters: ai.Type.Object({ n: ai.Type.Number() }), execute: async (_, { n }) => text(2 * n) };`;

/** Runs `body` as a command, and gives what it returns. */
async function evaluate(w: Workspace, body: string, script = []) {
  const handler = `async (_, ctx) => console.error(JSON.stringify(await (async () => { ${body} })()))`;
  install(w, "probe", `pi.registerCommand("probe", { handler: ${handler} });`, IMPORTS);
  const { stderr } = await w.run(["-p", "/probe"], script);
  return stderr.startsWith("[") ? JSON.parse(stderr) : stderr;
}

const results = (w: Workspace) => w.model.last.messages.filter(({ role }) => role === "tool").map(({ text }) => text);

test("an Agent runs its tools under its hooks, and takes a follow-up", async () => {
  using w = new Workspace();
  const calls = [{ n: 21 }, { n: 0 }, { n: "x" }].map((args) => ({ name: "twice", args }));
  const roles = await evaluate(
    w,
    `const agent = new core.Agent({
       initialState: { systemPrompt: "OWN", model: ctx.model, tools: [twice] },
       beforeToolCall: ({ args }) => (args.n === 0 ? { block: true, reason: "not zero" } : undefined),
     });
     agent.followUp({ role: "user", content: "more", timestamp: 0 });
     await agent.prompt("q");
     return agent.state.messages.map(({ role }) => role);`,
    [{ calls }],
  );
  expect(roles.join(" ")).toBe("user assistant toolResult toolResult toolResult assistant user assistant");
  expect(w.model.last).toMatchObject({ system: "OWN", tools: ["twice"] });
  expect(results(w)).toEqual(["42", "not zero", expect.stringContaining("must be number")]);
});

test("agentLoop streams its events in pi's order, and stops when finishTurn says so", async () => {
  using w = new Workspace();
  const [types, count] = await evaluate(
    w,
    `const context = { messages: [{ role: "system", content: "OWN", timestamp: 0 }], tools: [twice] };
     const config = { model: ctx.model, convertToLlm: (all) => all, finishTurn: () => ({ action: "end" }) };
     const events = core.agentLoop([{ role: "user", content: "q", timestamp: 0 }], context, config, undefined, ai.streamSimple);
     const types = (await Array.fromAsync(events)).map(({ type }) => type).filter((type) => type !== "message_update");
     return [types.join(" "), (await events.result()).length];`,
    [call("twice", { n: 1 })],
  );
  const message = "message_start message_end";
  expect(types).toBe(
    `agent_start turn_start ${message} ${message} tool_execution_start tool_execution_end ${message} turn_end agent_end`,
  );
  expect([count, w.model.requests.length, w.model.last.system]).toEqual([3, 1, "OWN"]);
});

test("a loader lists its extensions' tools, runs each factory once, and its session obeys beforeToolCall", async () => {
  using w = new Workspace();
  const outcome = await evaluate(
    w,
    `let runs = 0;
     const extensionFactories = [(child) => { runs++; child.registerTool(twice); }];
     const resourceLoader = new sdk.DefaultResourceLoader({ noExtensions: true, extensionFactories });
     await resourceLoader.reload();
     const names = resourceLoader.getExtensions().extensions.flatMap(({ tools }) => [...tools.keys()]);
     const { session } = await sdk.createAgentSession({ resourceLoader, modelRegistry: ctx.modelRegistry, sessionManager: sdk.SessionManager.inMemory() });
     session.agent.beforeToolCall = ({ toolCall }) => (toolCall.name === "bash" ? { block: true, reason: "no shell" } : undefined);
     await session.prompt("q");
     return [names, runs];`,
    [call("twice", { n: 2 }), call("bash", { command: "true" })],
  );
  expect(outcome).toEqual([["twice"], 1]);
  expect(results(w)).toEqual(["4", expect.stringContaining("no shell")]);
});

test("the model registry and the session manager answer in pi's terms", async () => {
  using w = new Workspace();
  const answers = await evaluate(
    w,
    `const { modelRegistry: models } = ctx;
     models.registerProvider("own", { baseUrl: ctx.model.baseUrl, api: ctx.model.api, apiKey: "k", models: [{ id: "m" }] });
     const log = sdk.SessionManager.inMemory();
     const [, kept] = ["old", "kept"].map((content) => log.appendMessage({ role: "user", content, timestamp: 0 }));
     log.appendCompaction("summary", kept, 10);
     const projected = log.buildSessionProjection().entries.map(({ sourceEntry, messages }) => [sourceEntry.type, messages.length]);
     log.newSession();
     const failed = (errorMessage) => ({ stopReason: "error", errorMessage, usage: { input: 0, cacheRead: 0, cacheWrite: 0 } });
     return [
       models.getProviderAuthStatus("scripted").source, models.getProviderAuthStatus("openai").configured,
       (await models.getProviderAuth("own")).auth.apiKey, models.getProvider("own").getModels().length,
       (await models.getAvailableOfType("chat", "own")).length, models.getModelsOfType("image"), projected, log.getEntryCount(),
       ai.isRetryableAssistantError(failed("503 overloaded")), ai.isRetryableAssistantError(failed("401 bad key")),
       ai.isContextOverflow(failed("400 prompt is too long: 9000 tokens > 8000 maximum")),
       sdk.getShellConfig().args, sdk.parseSessionEntries('{"type":"session"}\\nbroken\\n').length,
     ];`,
  );
  const projected = [
    ["compaction", 1],
    ["message", 1],
  ];
  expect(answers).toEqual(["models_json_key", false, "k", 1, 1, [], projected, 0, true, false, true, ["-c"], 1]);
});

test("an extension compacts with pi's compact, which lists the files that were read", async () => {
  using w = new Workspace();
  const hook = "async ({ preparation }, ctx) => ({ compaction: await sdk.compact(preparation, ctx.model) })";
  install(w, "compactor", `pi.on("session_before_compact", ${hook});`, IMPORTS);
  w.write("a.txt", "line\n".repeat(200));
  w.model.play([call("read", { path: "a.txt" })]);
  const rpc = new Rpc(w);
  for (const prompt of ["one", "two", "three"]) await rpc.prompt(prompt);
  w.model.play([{ text: "THE NOTE" }]);
  expect((await rpc.send("compact")).data.summary).toBe("THE NOTE\n\n<read-files>\na.txt\n</read-files>");
});
