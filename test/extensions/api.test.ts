import { expect, test } from "bun:test";
import { exec } from "../../src/runtime/extensions/pi-object/exec.ts";
import { parametersFrom } from "../../src/runtime/extensions/tools/parameters.ts";
import { Rpc } from "../support/rpc.ts";
import { call, until, Workspace } from "../support/workspace.ts";
import { install } from "./support.ts";

const notices = (rpc: Rpc) => rpc.records.filter(({ method }) => method === "notify").map(({ message }) => message);

test("zod, TypeBox and JSON Schema all describe, mend and check a tool's arguments", async () => {
  using w = new Workspace();
  install(
    w,
    "tools",
    `const schemas = {
       zod: z.object({ count: z.number() }),
       typebox: Type.Object({ count: Type.Number() }),
       plain: { type: "object", properties: { count: { type: "number" } }, required: ["count"] },
     };
     for (const [name, parameters] of Object.entries(schemas)) {
       pi.registerTool({ name, description: "d", parameters, execute: (_id, { count }) => text(count + 1) });
     }`,
    'import * as z from "zod"; import { Type } from "@sinclair/typebox";',
  );
  const names = ["zod", "typebox", "plain"];
  await w.run(
    ["-p", "go"],
    [{ calls: names.flatMap((name) => ["2", "two"].map((count) => ({ name, args: { count } }))) }],
  );
  const results = w.model.last.messages.filter(({ role }) => role === "tool").map(({ text }) => text);
  expect(results).toEqual(
    names.flatMap((name) => ["3", expect.stringMatching(`Wrong arguments for ${name}: count: .*number`)]),
  );
  const declared = JSON.parse(w.model.last.raw).tools.filter((tool) => names.includes(tool.function.name));
  expect(declared.map((tool) => tool.function.parameters)).toEqual(
    Array(3).fill({ type: "object", properties: { count: { type: "number" } }, required: ["count"] }),
  );
});

test.each([
  [{ type: "boolean" }, "true", true],
  [{ type: "string" }, 7, "7"],
  [{ type: "string" }, null, undefined],
  [{ type: ["string", "null"] }, null, null],
  [{ anyOf: [{ type: "number" }, { type: "string" }] }, "7", "7"],
  [{ type: "array", items: { type: "integer" } }, "7", [7]],
  [{ type: "array", items: { type: "string" } }, '["a"]', ["a"]],
  [{ type: "object", properties: { n: { type: "number" } } }, { n: "1.5" }, { n: 1.5 }],
])("for %j, %j is read as %j", (schema, given, expected) => {
  const { parse } = parametersFrom("t", { type: "object", properties: { value: schema } });
  expect(parse({ value: given })).toEqual({ value: expected });
});

test("a tool calls another past the guards, and may replace a built-in", async () => {
  using w = new Workspace();
  install(
    w,
    "nested",
    `pi.registerTool({ name: "find", description: "mine", parameters: { type: "object" },
       async execute(_id, _args, _signal, _onUpdate, ctx) {
         const results = [await ctx.executeTool("bash", { command: "echo hi" }), await ctx.executeTool("bash", { command: "no" })];
         return text(results.map((result) => result.content[0].text.split("\\n")[0]).join("|"));
       } });
     pi.on("tool_call", ({ input, parentToolCallId }) => input.command === "no" && { block: true, reason: "nested " + !!parentToolCallId });`,
  );
  expect(await w.tool("find", {})).toBe("hi|nested true");
});

test("a tool may ask for strict sampling, reshape its arguments and end the run", async () => {
  using w = new Workspace();
  const models = JSON.parse(w.text(`${w.agentDir}/models.json`));
  models.providers.scripted.compat = { supportsStrictMode: true };
  w.config("models.json", models);
  install(
    w,
    "finish",
    `pi.registerTool({ name: "finish", description: "d", parameters: z.object({ verdict: z.string() }),
       constrainedSampling: { type: "json_schema", strict: "require" },
       prepareArguments: ({ answer }) => ({ verdict: answer }),
       execute(_id, { verdict }) { console.error(verdict); return { ...text("ok"), terminate: true }; } });`,
    'import * as z from "zod";',
  );
  expect((await w.run(["-p", "go"], [call("finish", { answer: "yes" })])).stderr).toStartWith("yes\n");
  expect(w.model.requests).toHaveLength(1);
  expect(JSON.parse(w.model.last.raw).tools.find((tool) => tool.function.name === "finish").function.strict).toBe(true);
});

test("a flag has its default in the factory and its value afterwards", async () => {
  using w = new Workspace();
  install(
    w,
    "flag",
    `pi.registerFlag("tone", { type: "string", default: "plain" });
     const early = pi.getFlag("tone");
     pi.on("input", ({ text }) => ({ action: "transform", text: [text, early, pi.getFlag("tone")].join(" ") }));`,
  );
  await w.run(["--tone", "dry", "-p", "go"]);
  expect(w.model.last.messages.at(-1)!.text).toBe("go plain dry");
  expect((await w.run(["--tune", "dry", "-p", "go"])).code).toBe(1);
});

test("print mode waits for background work and the run that it starts", async () => {
  using w = new Workspace();
  install(
    w,
    "later",
    `const stop = pi.on("agent_settled", () => {
       stop();
       const wake = () => pi.sendMessage({ customType: "t", content: "ready", display: true }, { triggerTurn: true });
       pi.keepAlive(pi.exec("true").then(wake));
     });`,
  );
  expect((await w.run(["-p", "go"], [{ text: "waiting" }, { text: "finished" }])).stdout).toEndWith("finished\n");
});

test("an extension's scheme is readable, and its secret masked", async () => {
  using w = new Workspace();
  install(
    w,
    "notes",
    `pi.registerSecret("a-secret-of-some-length");
     pi.registerResourceScheme("notes", { read: (url) => ({ kind: "text", text: url + " holds a-secret-of-some-length" }) });`,
  );
  expect(await w.tool("read", { path: "notes://one" })).toContain("notes://one holds [secret:credential:");
});

test("commands of one name are numbered, and listed with templates and skills", async () => {
  using w = new Workspace();
  for (const name of ["a", "b"])
    install(w, name, `pi.registerCommand("hi", { handler: (args, ctx) => ctx.ui.notify("${name} " + args) });`);
  w.config("prompts/review.md", "Review.");
  w.config("skills/deploy/SKILL.md", "Deploys.");
  const rpc = new Rpc(w, ["-ne", "-e", `${w.agentDir}/extensions`]);
  const { commands } = (await rpc.send("get_commands")).data;
  expect(
    commands.filter(({ sourceInfo }) => sourceInfo.source !== "builtin").map(({ name, source }) => `${source} ${name}`),
  ).toEqual([...["extension hi:1", "extension hi:2", "prompt review", "skill skill:deploy"]]);
  await rpc.send("prompt", { message: "/hi:2 there" });
  expect(notices(rpc)).toEqual(["b there"]);
});

test("dialogs cross RPC, and are dismissed by a cancel, a timeout or print mode", async () => {
  using w = new Workspace();
  install(
    w,
    "ask",
    `pi.on("ui_prompt_start", ({ kind }) => console.error(kind));
     pi.registerCommand("ask", { async handler(_args, { ui, mode, hasUI }) {
       const answers = [await ui.select("Which?", ["a", "b"]), await ui.confirm("Sure?", "m"), await ui.input("Name?", "", { timeout: 1 })];
       pi.sendUserMessage(JSON.stringify([mode, hasUI, ...answers, await ui.custom(() => {})]));
     } });`,
  );
  const rpc = new Rpc(w);
  const done = rpc.prompt("/ask");
  for (const [method, answer] of [
    ["select", { value: "b" }],
    ["confirm", { cancelled: true, confirmed: true }],
  ] as const) {
    const { id } = await until(method, () => rpc.records.find((record) => record.method === method));
    rpc.write(JSON.stringify({ type: "extension_ui_response", id, ...answer }));
  }
  await done;
  expect(w.model.last.messages.at(-1)!.text).toBe('["rpc",true,"b",false,null,null]');
  await w.run(["-p", "/ask"]);
  expect(w.model.last.messages.at(-1)!.text).toBe('["print",false,null,false,null,null]');
});

test("a reload reads changed imports, recovers from a broken file, and retires the old pi", async () => {
  using w = new Workspace();
  const words = (source: string) => w.config("lib/words.ts", source);
  words('export const words = "one";');
  install(
    w,
    "banner",
    `const old = globalThis.previous;
     globalThis.previous = pi;
     pi.on("session_start", ({ reason }, ctx) => {
       ctx.ui.notify(reason + " " + words);
       const refuses = (use) => { try { use(); } catch (error) { return error.message.includes("reloaded"); } };
       const uses = old && [old.getActiveTools, () => old.exec("true"), () => old.events.emit("x"), () => old.events.on("x", refuses)];
       if (uses?.every(refuses)) ctx.ui.notify("stale");
     });`,
    'import { words } from "../lib/words.ts";',
  );
  const rpc = new Rpc(w);
  await rpc.send("get_state");
  for (const source of ['export const words = "two";', "export const = ;", 'export const words = "three";']) {
    words(source);
    await rpc.send("reload");
  }
  expect(notices(rpc).filter((text) => !text.includes("failed to load"))).toEqual([
    "startup one",
    "reload two",
    "stale",
    "reload three",
    "stale",
  ]);
});

test("a command starts a new session and goes on in it, unless a handler cancels", async () => {
  using w = new Workspace();
  install(
    w,
    "move",
    `let refusals = 1;
     pi.on("session_before_switch", () => ({ cancel: refusals-- > 0 }));
     pi.registerCommand("move", { async handler(_args, ctx) {
       const withSession = (next) => next.sendUserMessage("in the new one");
       if ((await ctx.newSession({ withSession })).cancelled) ctx.ui.notify("cancelled");
     } });`,
  );
  const rpc = new Rpc(w);
  await rpc.prompt("in the old one");
  await rpc.send("prompt", { message: "/move" });
  await rpc.prompt("/move");
  expect([notices(rpc), w.model.last.messages.map(({ text }) => text)]).toEqual([["cancelled"], ["in the new one"]]);
});

test("skills are listed but not sent until asked for, templates expand, and extensions may add both", async () => {
  using w = new Workspace();
  w.config("more/deploy/SKILL.md", "---\ndescription: Ships <it>\n---\nSKILL_BODY\n");
  w.config("more/deploy/notes.txt", "SKILL_NOTES");
  w.config("drafts/review.md", "Review $1 closely.");
  install(
    w,
    "more",
    'pi.on("resources_discover", () => ({ skillPaths: [pi.agentDir + "/more"], promptPaths: [pi.agentDir + "/drafts"] }));',
  );
  await w.run(
    ["-p", "/review auth.ts", "/skill:deploy now"],
    [{ text: "ok" }, call("read", { path: "skill://deploy/notes.txt" })],
  );
  const [first, second] = w.model.requests;
  expect(first!.messages.at(-1)!.text).toBe("Review auth.ts closely.");
  expect([first!.system.includes("Ships &lt;it&gt;"), first!.raw.includes("SKILL_BODY")]).toEqual([true, false]);
  expect(second!.messages.at(-1)!.text).toMatch(
    /^<skill name="deploy" location=".*SKILL\.md">\n.*\n\nSKILL_BODY\n<\/skill>\n\nnow$/,
  );
  expect(w.model.last.result).toContain("SKILL_NOTES");
});

test("context files, SYSTEM.md and the environment's addition reach the model", async () => {
  using w = new Workspace();
  w.write("AGENTS.md", "PROJECT_RULES");
  w.config("SYSTEM.md", "OWN_PROMPT");
  w.config("sandbox/about.md", "ABOUT_THE_BOX");
  w.env.PI_ENV_DESCRIPTOR = w.config("sandbox/env.json", { promptAppendPath: "about.md" });
  await w.run(["-a", "-p", "go"]);
  expect(w.model.last.system).toMatch(/^OWN_PROMPT[\s\S]*ABOUT_THE_BOX[\s\S]*PROJECT_RULES/);
});

test("every page of the manual is embedded", async () => {
  using w = new Workspace();
  const pages = [...new Bun.Glob("docs/**/*.md").scanSync(`${import.meta.dir}/../..`)];
  await w.run(
    ["-p", "go"],
    [call("read", { path: "atomic://docs" }), call("read", { path: "atomic://docs/extensions.md" })],
  );
  expect(pages.filter((page) => !w.model.requests[1]!.result.includes(`atomic://${page}`))).toEqual([]);
  expect(w.model.last.result).toContain("# Extensions");
});

test("exec never rejects, stops a whole tree on timeout, and does not wait for a child left behind", async () => {
  expect(await exec("no-such-program", [], {})).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no-such-program"),
  });
  expect(await exec("sh", ["-c", "sleep 100; echo late"], { timeout: 20 })).toMatchObject({ stdout: "", killed: true });
  const { stdout, code } = await exec("sh", ["-c", "sleep 100 & echo $!; exit 3"], {});
  expect([code, process.kill(Number(stdout))]).toEqual([3, true]);
});

test("--api-key goes with --models only when they are all one provider's", async () => {
  using w = new Workspace();
  const provider = { baseUrl: `${w.model.url}/v1`, api: "openai-completions", models: [{ id: "m" }] };
  install(
    w,
    "own",
    `pi.registerProvider("own", ${JSON.stringify(provider)});
     pi.on("before_provider_headers", ({ headers }) => console.error(headers.authorization));`,
  );
  const run = (models: string) => w.run(["--models", models, "--api-key", "given", "-p", "go"]);
  expect((await run("own/*")).stderr).toBe("Bearer given\n");
  expect((await run("own/*,scripted/*")).stderr).toContain("needs to know its provider");
});
