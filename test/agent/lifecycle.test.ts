// The awkward moments of a session's life: being replaced, reloaded or ended while something else is going on.

import { expect, test } from "bun:test";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { createAgentSession, SessionManager } from "atomic-agent";
import { Rpc } from "../support/rpc.ts";
import { call, jsonLines, until, Workspace } from "../support/workspace.ts";

async function sdkSession(w, options = {}) {
  const sessionManager = SessionManager.inMemory(w.project);
  return (await createAgentSession({ agentDir: w.agentDir, sessionManager, plugins: false, ...options })).session;
}

/** A stored session that belongs to another folder. */
function sessionElsewhere(w) {
  const cwd = join(w.root, "other");
  mkdirSync(cwd);
  const header = { type: "session", version: 3, id: crypto.randomUUID(), timestamp: new Date().toISOString(), cwd };
  return { cwd, sessionPath: w.write("../other.jsonl", `${JSON.stringify(header)}\n`) };
}

test("a subscriber that throws stops neither the agent nor the other subscribers", async () => {
  using w = new Workspace();
  const session = await sdkSession(w);
  const events = [];
  session.subscribe(() => {
    throw new Error("boom");
  });
  session.subscribe((event) => events.push(event));
  await session.prompt("one");
  await session.prompt("two");
  await session.dispose();
  expect(session.lastOutcome).toBe("completed");
  expect(events.filter(({ type }) => type === "agent_settled")).toHaveLength(2);
  expect(events.find(({ type }) => type === "notice").notice.message).toBe("A subscriber failed on agent_start: boom");
});

test("a session that has ended does no more work, even for an extension that always asks for more", async () => {
  using w = new Workspace();
  w.config(
    "extensions/again.ts",
    `export default (pi) => pi.on("agent_settled", () => pi.sendMessage({ customType: "x", content: "more", display: false }, { triggerTurn: true }));`,
  );
  w.model.play(() => ({ text: "thinking it over", fault: "stall" }));
  const session = await sdkSession(w);
  void session.prompt("go");
  await until("the request", () => w.model.requests.length);
  await session.dispose();
  await expect(session.prompt("late")).rejects.toThrow("This session has ended");
  await expect(session.executeBash("true")).rejects.toThrow("This session has ended");
  expect(w.model.requests).toHaveLength(1);
});

test("ending a session waits for the user's command, and keeps what it printed", async () => {
  using w = new Workspace();
  const session = await sdkSession(w);
  const printed = Promise.withResolvers();
  void session.executeBash("echo partial; sleep 60", printed.resolve);
  await printed.promise;
  await session.dispose();
  expect(session.messages.at(-1)).toMatchObject({ role: "bashExecution", output: expect.stringContaining("partial") });
});

test("commands written together with new_session reach the new session, and its guards", async () => {
  using w = new Workspace();
  w.config(
    "extensions/guard.ts",
    `export default (pi) => {
      pi.on("session_shutdown", async (_, ctx) => void (await ctx.ui.confirm("Leave?", "")));
      pi.on("tool_call", () => ({ block: true, reason: "guarded" }));
    };`,
  );
  w.model.play([call("bash", { command: "echo ran" })]);
  const rpc = new Rpc(w);
  await rpc.send("get_state");
  const sent = [rpc.send("new_session"), rpc.send("prompt", { message: "go" })];
  const { id } = await rpc.event("extension_ui_request");
  rpc.write(JSON.stringify({ type: "extension_ui_response", id, confirmed: true }));
  await Promise.all([...sent, rpc.event("agent_settled")]);
  expect(w.model.last.result).toBe("guarded");
  expect((await rpc.send("get_last_assistant_text")).data).toEqual({ text: "done" });
});

test("two reloads at once start and end each set of extensions once", async () => {
  using w = new Workspace();
  w.config(
    "extensions/trace.ts",
    `import { appendFileSync } from "node:fs";
    export default (pi) => {
      pi.on("session_start", (_, ctx) => appendFileSync(ctx.cwd + "/trace", "<"));
      pi.on("session_shutdown", async (_, { cwd }) => { await Bun.sleep(5); appendFileSync(cwd + "/trace", ">"); });
    };`,
  );
  const session = await sdkSession(w);
  await session.bindExtensions();
  await Promise.all([session.reload(), session.reload()]);
  await session.dispose();
  expect(w.text("trace")).toBe("<><><>");
});

test("a project whose extension is broken is not switched to, and the old session goes on", async () => {
  using w = new Workspace({ settings: { defaultProjectTrust: "always" } });
  const { cwd, sessionPath } = sessionElsewhere(w);
  w.write(join(cwd, ".atomic/extensions/guard.ts"), "export default () => { throw new Error('broken guard'); }");
  const rpc = new Rpc(w);
  await rpc.prompt("before");
  expect((await rpc.send("switch_session", { sessionPath })).error).toContain("broken guard");
  await rpc.prompt("after");
  expect(w.model.last.messages.map(({ text }) => text)).toEqual(["before", "done", "after"]);
  expect(w.text(w.sessionFiles()[0])).toContain("after");
});

test("--approve does not follow a session into another project, which is said", async () => {
  using w = new Workspace();
  const { cwd, sessionPath } = sessionElsewhere(w);
  w.write(join(cwd, "AGENTS.md"), "FOREIGN RULE");
  const rpc = new Rpc(w, ["--approve"]);
  await rpc.send("switch_session", { sessionPath });
  await rpc.prompt("go");
  await rpc.child.stdin.end();
  expect(w.model.last.system).not.toContain("FOREIGN RULE");
  expect(await rpc.child.stderr.text()).toContain("left out: AGENTS.md");
});

test("the model follows its provider to a new address", async () => {
  using w = new Workspace();
  using moved = new Workspace();
  const session = await sdkSession(w);
  await session.prompt("one");
  w.config("models.json", moved.text(join(moved.agentDir, "models.json")));
  await session.reload();
  await session.prompt("two");
  await session.dispose();
  expect([w.model.requests.length, moved.model.requests.length]).toEqual([1, 1]);
});

test("a program's own copy of a model outlasts a reload that changes nothing", async () => {
  using w = new Workspace();
  const session = await sdkSession(w);
  await session.setModel({ ...session.model, maxTokens: 77 });
  await session.reload();
  expect(session.model.maxTokens).toBe(77);
  await session.dispose();
});

test("--api-key is for a provider that an extension registers, in later sessions too", async () => {
  using w = new Workspace();
  const keys = [];
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      keys.push(request.headers.get("authorization"));
      return fetch(`${w.model.url}/v1/chat/completions`, { method: "POST", body: await request.text() });
    },
  });
  const provider = { baseUrl: server.url.href, api: "openai-completions", apiKey: "own", models: [{ id: "m" }] };
  w.config("extensions/own.ts", `export default (pi) => pi.registerProvider("own", ${JSON.stringify(provider)});`);
  const rpc = new Rpc(w, ["--model", "own/m", "--api-key", "given"]);
  await rpc.prompt("one");
  await rpc.send("new_session");
  await rpc.prompt("two");
  expect(keys).toEqual(["Bearer given", "Bearer given"]);
});

test("an image that arrives over RPC is shrunk or refused before it is stored", async () => {
  using w = new Workspace();
  const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  const wide = await new Bun.Image(Buffer.from(pixel, "base64")).resize(9000, 90).png().bytes();
  const rpc = new Rpc(w);
  const send = (data) =>
    rpc.send("prompt", { message: "look", images: [{ type: "image", data, mimeType: "image/png" }] });
  expect((await send(pixel.slice(0, 48))).error).toContain("cannot be decoded");
  await send(wide.toBase64());
  await rpc.event("agent_settled");
  const prompts = (await rpc.send("get_messages")).data.messages.filter(({ role }) => role === "user");
  expect(prompts).toHaveLength(1);
  expect((await new Bun.Image(Buffer.from(prompts[0].content[1].data, "base64")).metadata()).width).toBe(2000);
});

test("nothing that an extension prints reaches the protocol", async () => {
  using w = new Workspace();
  w.config(
    "extensions/noisy.ts",
    `import { stdout } from "node:process";
    export default () => {
      console.log("a"); console.dir("b"); console.table(["c"]); console.count("d"); console.trace("e");
      process.stdout.write("f\\n"); stdout.write("g\\n");
    };`,
  );
  const { stdout, stderr } = await w.run(["--mode", "json", "go"]);
  expect(jsonLines(stdout).at(-1).type).toBe("agent_settled");
  expect(stderr).toContain("f\ng\n");
});

test("an answer begins after the provider's events, and a prompt without images has none", async () => {
  using w = new Workspace();
  w.config(
    "extensions/trace.ts",
    `export default (pi) => {
      pi.on("input", ({ images }) => console.log(String(images)));
      for (const type of ["before_provider_request", "after_provider_response"]) pi.on(type, () => console.log(type));
      pi.on("message_start", ({ message }) => message.role === "assistant" && console.log(JSON.stringify(message.content)));
    };`,
  );
  const { stderr } = await w.run(["-p", "go"]);
  expect(stderr).toBe("undefined\nbefore_provider_request\nafter_provider_response\n[]\n");
});

test("a new session keeps the thinking level that was asked for, though the model cannot think", async () => {
  using w = new Workspace();
  const { providers } = JSON.parse(w.text(join(w.agentDir, "models.json")));
  providers.scripted.models.push({ id: "thinker", reasoning: true });
  w.config("models.json", { providers });
  const rpc = new Rpc(w, ["--thinking", "high"]);
  await rpc.send("new_session");
  await rpc.send("set_model", { provider: "scripted", modelId: "thinker" });
  expect((await rpc.send("get_state")).data.thinkingLevel).toBe("high");
});
