import { expect, test } from "bun:test";
import { UNAVAILABLE } from "../../src/sdk/pi/unavailable.ts";
import { call, Workspace } from "../support/workspace.ts";
import { install } from "./support.ts";

const results = (w: Workspace) => w.model.last.messages.filter(({ role }) => role === "tool").map(({ text }) => text);

test("pi's and Atomic's module names win over an extension's own copies, for require too", async () => {
  using w = new Workspace();
  w.config("node_modules/@earendil-works/pi-tui/index.js", 'throw new Error("own copy");');
  w.config("node_modules/helper/index.js", 'exports.width = require("@mariozechner/pi-tui").visibleWidth;');
  install(
    w,
    "names",
    `class Rule extends DynamicBorder {}
     const rule = new Rule((line) => line);
     console.error(JSON.stringify([
       width("日本"), new Text("hi", 0, 0).render(2), rule.render(3), rule instanceof DynamicBorder, StringEnum(["a"]),
       Value.Check(Type.Number(), 1), truncateHead("x\\n".repeat(2500)).outputLines, typeof createAgentSession, typeof Box,
     ]));
     try { streamProxy(); } catch (error) { console.error(error.message); }`,
    `import { Text } from "@earendil-works/pi-tui";
     import { DynamicBorder, truncateHead } from "@mariozechner/pi-coding-agent";
     import { createAgentSession } from "@bastani/atomic";
     import { StringEnum, Type } from "@earendil-works/pi-ai/compat";
     import { streamProxy } from "@earendil-works/pi-agent-core";
     import { Value } from "typebox/value";
     import { Box } from "ink";
     import { width } from "helper";`,
  );
  const [values, refusal] = (await w.run(["-p", "go"])).stderr.split("\n");
  expect(JSON.parse(values!)).toEqual([
    4,
    ["hi"],
    ["───"],
    true,
    { type: "string", enum: ["a"] },
    true,
    2000,
    "function",
    expect.any(String),
  ]);
  expect(refusal).toMatch(/^streamProxy is part of pi that atomic does not have/);
});

test("the docs list every name that is not offered", async () => {
  const page = new Set((await Bun.file(`${import.meta.dir}/../../docs/pi-compatibility.md`).text()).split(/\W+/));
  expect(
    Object.values(UNAVAILABLE)
      .flatMap((names) => names.trim().split(/\s+/))
      .filter((name) => !page.has(name)),
  ).toEqual([]);
});

test("pi's tool factories take pi's arguments, and keep untouched bytes", async () => {
  using w = new Workspace();
  install(
    w,
    "wrap",
    `const spawnHook = (request) => ({ ...request, env: { ...request.env, HOOKED: "yes" } });
     for (const tool of [...createReadOnlyTools(pi.cwd), createEditToolDefinition(pi.cwd), createWriteTool(pi.cwd), createBashTool(pi.cwd, { spawnHook })]) {
       pi.registerTool({ ...tool, execute: (id, params) => tool.execute(id, params) });
     }`,
    'import { createBashTool, createEditToolDefinition, createReadOnlyTools, createWriteTool } from "@earendil-works/pi-coding-agent";',
  );
  w.write("a.txt", Buffer.from("caf\xe9\r\none\r\ntwo\r\n", "latin1"));
  await w.run(
    ["-p", "go"],
    [
      call("read", { path: "a.txt", offset: 2, limit: 1 }),
      call("edit", { path: "a.txt", edits: [{ oldText: "one", newText: "1" }] }),
      call("write", { path: "new/b.md", content: "needle\n" }),
      call("grep", { pattern: "needle" }),
      call("find", { pattern: "*.md" }),
      call("ls", {}),
      call("bash", { command: "echo $HOOKED" }),
    ],
  );
  expect(results(w)).toEqual(
    [/^one\s+.*offset=3/, /Edited/, /Wrote/, /new\/b\.md:1: needle/, /new\/b\.md/, /new\//, /^yes/].map((each) =>
      expect.stringMatching(each),
    ),
  );
  expect(w.bytes("a.txt").toString("latin1")).toBe("caf\xe9\r\n1\r\ntwo\r\n");
});

test("with operations, the file tools never touch this machine", async () => {
  using w = new Workspace();
  install(
    w,
    "remote",
    `const files = new Map();
     const operations = { readFile: async (path) => Buffer.from(files.get(path)), writeFile: async (path, content) => files.set(path, content), mkdir() {}, access() {} };
     for (const create of [createReadTool, createWriteTool, createEditTool]) pi.registerTool(create(pi.cwd, { operations }));`,
    'import { createEditTool, createReadTool, createWriteTool } from "@earendil-works/pi-coding-agent";',
  );
  const edits = [{ oldText: "far", newText: "further" }];
  await w.run(
    ["-p", "go"],
    [
      call("write", { path: "d/a", content: "far" }),
      call("edit", { path: "d/a", edits }),
      call("read", { path: "d/a" }),
    ],
  );
  expect([w.model.last.result.trim(), [...new Bun.Glob("*").scanSync({ cwd: w.project, onlyFiles: false })]]).toEqual([
    "further",
    [],
  ]);
});

test("a provider that brings its own wire may pass the request on to one of ours", async () => {
  using w = new Workspace();
  install(
    w,
    "relay",
    `pi.registerProvider("relay", {
       baseUrl: "${w.model.url}", api: "relay-api", apiKey: "key", models: [{ id: "m" }],
       streamSimple(model, context, options) {
         const stream = createAssistantMessageEventStream();
         console.error(getCurrentTools(context.messages).some(({ name }) => name === "bash"));
         (async () => { for await (const event of anthropicMessagesApi().streamSimple(model, context, options)) stream.push(event); })();
         return stream;
       },
     });`,
    'import { anthropicMessagesApi, createAssistantMessageEventStream, getCurrentTools } from "@earendil-works/pi-ai/compat";',
  );
  const outcome = await w.run(
    ["--model", "relay/m", "-p", "go"],
    [call("bash", { command: "echo hi" }), { text: "relayed" }],
  );
  expect(outcome).toMatchObject({ stdout: "relayed\n", stderr: "true\ntrue\n" });
  expect(w.model.last.result).toStartWith("hi");
});

test("an extension asks a model, by itself or in a session of its own", async () => {
  using w = new Workspace();
  install(
    w,
    "ask",
    `pi.registerCommand("ask", { async handler(_args, ctx) {
       const context = { systemPrompt: "Be brief.", messages: [{ role: "user", content: "q", timestamp: 0 }] };
       for (const ask of [complete, (...args) => ctx.modelRegistry.complete(...args), (...args) => ctx.modelRegistry.streamSimple(...args).result()]) {
         console.error((await ask(ctx.model, context)).content[0].text);
       }
       const resourceLoader = new DefaultResourceLoader({ noExtensions: true, systemPromptOverride: () => "INNER" });
       await resourceLoader.reload();
       const { session } = await createAgentSession({ resourceLoader, authStorage: AuthStorage.create(), sessionManager: SessionManager.inMemory() });
       await session.prompt("q");
       console.error(session.getLastAssistantText());
       await session.dispose();
     } });`,
    `import { complete } from "@earendil-works/pi-ai";
     import { AuthStorage, createAgentSession, DefaultResourceLoader, SessionManager } from "@earendil-works/pi-coding-agent";`,
  );
  expect((await w.run(["-p", "/ask"], ({ index }) => ({ text: `a${index}` }))).stderr).toBe("a0\na1\na2\na3\n");
  expect(w.model.last.system).toStartWith("INNER");
});

test("a library keeps the zod that was installed for it", async () => {
  using w = new Workspace();
  w.config("extensions/own/node_modules/zod/index.js", 'exports.object = "installed";');
  for (const name of ["own/index", "plain"])
    install(w, name, "console.error(typeof z.object);", 'import * as z from "zod";');
  expect((await w.run(["-p", "go"])).stderr).toBe("string\nfunction\n");
});

test("an extension builds a child session from pi's parts, with the parent's providers, and ends it once", async () => {
  using w = new Workspace({ settings: { theme: "dark" } });
  const models = [{ id: "m", contextWindow: 100_000, maxTokens: 100 }];
  const provider = { baseUrl: `${w.model.url}/v1`, api: "openai-completions", apiKey: "k", models };
  install(
    w,
    "delegate",
    `pi.registerProvider("own", ${JSON.stringify(provider)});
     pi.registerCommand("delegate", { async handler(_args, { cwd, modelRegistry: parent }) {
       const modelRuntime = await sdk.ModelRuntime.create();
       for (const id of parent.getRegisteredProviderIds()) modelRuntime.registerProvider(id, parent.getRegisteredProviderConfig(id));
       const settingsManager = sdk.SettingsManager.create(cwd);
       const watch = { name: "watch", factory: (child) => child.on("session_shutdown", () => console.error("ended")) };
       const extensionFactories = [watch, sdk.createCodemodeExtension()];
       const resourceLoader = new sdk.DefaultResourceLoader({ noExtensions: true, settingsManager, extensionFactories });
       const { model } = sdk.resolveCliModel({ cliModel: "own/m", modelRuntime });
       const { session } = await sdk.createAgentSession({ model, modelRuntime, resourceLoader, settingsManager, sessionManager: sdk.SessionManager.inMemory() });
       await session.prompt("q");
       console.error(settingsManager.getTheme(), session.model.provider, parent.isUsingOAuth(model), session.getLastAssistantText());
       await session.extensionRunner.emit({ type: "session_shutdown", reason: "quit" });
       await session.dispose();
     } });`,
    'import * as sdk from "@earendil-works/pi-coding-agent";',
  );
  expect((await w.run(["-p", "/delegate"], [{ text: "report" }])).stderr).toBe("dark own false report\nended\n");
});

test("a child session takes a hand-written resource loader, and only the extensions that an override keeps", async () => {
  using w = new Workspace();
  for (const name of ["kept", "dropped"])
    install(w, name, `pi.on("input", ({ text }) => ({ action: "transform", text: text + " ${name}" }));`);
  install(
    w,
    "aside",
    `pi.registerCommand("aside", { async handler() {
       const extensionsOverride = (found) => ({ ...found, extensions: found.extensions.filter(({ path }) => path.endsWith("kept.ts")) });
       const usual = new sdk.DefaultResourceLoader({ extensionsOverride });
       await usual.reload();
       const resourceLoader = {
         getExtensions: () => ({ ...usual.getExtensions(), runtime: sdk.createExtensionRuntime() }),
         getSkills: () => ({ skills: [] }), getPrompts: () => ({ prompts: [] }), getAgentsFiles: () => ({ agentsFiles: [] }),
         getSystemPrompt: () => "OWN", getAppendSystemPrompt: () => [], reload: async () => {},
       };
       const { session } = await sdk.createAgentSession({ resourceLoader, sessionManager: sdk.SessionManager.inMemory() });
       await session.prompt("q");
       await session.dispose();
     } });`,
    'import * as sdk from "@earendil-works/pi-coding-agent";',
  );
  expect((await w.run(["-p", "/aside"])).stderr).toBe("");
  expect([w.model.last.system.slice(0, 3), w.model.last.messages.at(-1)!.text]).toEqual(["OWN", "q kept"]);
});
