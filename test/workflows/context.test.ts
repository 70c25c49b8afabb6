import { describe, expect, test } from "bun:test";
import { call } from "../support/workspace.ts";
import { echo, Flows, promptOf, REFUSED, STALL, structured } from "./support.ts";

describe.concurrent("tasks", () => {
  test("chains, parallel groups and stages pass their text on as it is", async () => {
    using w = new Flows();
    w.define(
      "flow",
      `const chain = await ctx.chain([{ name: "a" }, { name: "b" }, { name: "c", prompt: "C" }], { task: "$& {previous}" });
       const group = await ctx.parallel([{ name: "x", task: "X" }, { name: "y", prompt: "Y {task}" }], { task: "T", tools: ["read"] });
       const merged = await ctx.task("merge", { prompt: "M {previous}", previous: group });
       const stage = ctx.stage("talk");
       await stage.prompt("FIRST");
       return { out: [chain.at(-1).text, merged.text, await stage.prompt("SECOND")] };`,
    );
    w.model.play(echo);
    const { json } = await w.cli("run", "flow");
    expect(json.out).toEqual(["<C\n\n<<$& {previous}>>>", "<M ## x\n\n<X>\n\n## y\n\n<Y T>>", "<SECOND>"]);
    expect(w.model.requests[3].tools.filter((name) => name !== "intercom")).toEqual(["read"]);
    expect(w.model.last.messages.map(({ text }) => text)).toEqual(["FIRST", "<FIRST>", "SECOND"]);
  });

  test("previous may be data or nothing, and a task must have a name", async () => {
    using w = new Flows();
    w.define(
      "flow",
      `const given = [{ previous: { risk: 1 } }, { previous: null }, { previous: undefined }, {}];
       const results = await ctx.parallel(given.map((own) => ({ name: "t", prompt: "P{previous}", ...own })));
       return { out: [...results.map(({ text }) => text), await ctx.chain([{ prompt: "P" }]).catch((error) => error.message)] };`,
    );
    w.model.play(echo);
    const { json } = await w.cli("run", "flow");
    expect(json.out).toEqual([
      '<P{\n  "risk": 1\n}>',
      "<P>",
      "<P>",
      "<P{previous}>",
      expect.stringContaining("no name"),
    ]);
  });

  test("a schema gets up to three corrections", async () => {
    using w = new Flows();
    w.define(
      "flow",
      `const good = await ctx.task("good", { prompt: "P", schema: Type.Array(Type.Number()) });
       const bad = await ctx.task("bad", { prompt: "P", schema: Type.Object({ n: Type.Number() }) }).catch((error) => error.message);
       return { out: [good.structured, bad] };`,
    );
    const wrong = structured({ n: "many" });
    w.model.play([
      { text: "prose" },
      structured({}),
      { text: "prose" },
      structured({ value: [1] }),
      ...Array(9).fill(wrong),
    ]);
    const { json } = await w.cli("run", "flow");
    expect(json.out).toEqual([[1], expect.stringContaining("after 3 corrections")]);
    expect(w.model.requests).toHaveLength(8);
  });

  test("files: a missing read fails first, and long answers are cut or pointed to", async () => {
    using w = new Flows();
    w.define(
      "flow",
      `const missing = await ctx.task("a", { prompt: "P", reads: ["nope.md"] }).catch((error) => error.message);
       const pointer = await ctx.task("b", { prompt: "P", output: "out/b.md", outputMode: "file-only" });
       const cut = await ctx.task("c", { prompt: "P", reads: ["out/b.md"], maxOutput: { lines: 1 } });
       return { out: [missing, pointer.text, cut.text] };`,
    );
    w.model.play(() => ({ text: "line one\nline two" }));
    const [missing, pointer, cut] = (await w.cli("run", "flow")).json.out;
    expect(missing).toContain("nope.md, which does not exist");
    expect(pointer).toEndWith(`${w.project}/out/b.md`);
    expect(w.text("out/b.md")).toBe("line one\nline two");
    expect(cut).toStartWith("line one\n\n[Cut short");
    expect(w.prompts()).toEqual(["P", expect.stringContaining(`${w.project}/out/b.md`)]);
  });

  test("a model that is refused for its key gives way to the fallback", async () => {
    using w = new Flows();
    const models = ["scripted-1", "first", "second"].map((id) => ({ id }));
    w.config("models.json", {
      providers: { scripted: { baseUrl: `${w.model.url}/v1`, api: "openai-completions", apiKey: "k", models } },
    });
    w.define(
      "flow",
      `return { out: (await ctx.task("a", { prompt: "P", model: "scripted/first", fallbackModels: ["scripted/second"] })).model };`,
    );
    w.model.play([{ error: { status: 401, message: "invalid api key" } }]);
    const { json, stderr } = await w.cli("run", "flow");
    expect(json).toEqual({ out: "scripted/second" });
    expect(stderr).toContain("scripted/first failed, so scripted/second took over");
  });

  test("the first failure of a group stops the rest, unless failFast is off", async () => {
    using w = new Flows();
    w.define(
      "flow",
      `const steps = (...prompts) => prompts.map((prompt) => ({ name: prompt, prompt }));
       const fast = await ctx.parallel(steps("HANG", "BAD", "NEVER"), { concurrency: 2 }).catch((error) => error.message);
       const slow = await ctx.parallel(steps("BAD", "GOOD"), { failFast: false, concurrency: 1 }).catch((error) => error.results);
       await ctx.ui.confirm("Replay?");
       return { out: [fast, slow.map(({ text }) => text)] };`,
    );
    w.model.play((request) => ({ HANG: STALL, BAD: REFUSED })[promptOf(request)] ?? echo(request));
    const { id } = await w.cli("run", "flow");
    const asked = w.model.requests.length;
    await w.cli("answer", id, "yes");
    expect((await w.cli("resume", id)).json.out).toEqual([expect.stringContaining("no such luck"), ["<GOOD>"]]);
    expect(w.prompts("NEVER")).toEqual([]);
    expect(w.model.requests).toHaveLength(asked);
  });

  test("a task cannot start subagents or workflows, or ask the user", async () => {
    using w = new Flows();
    w.define("flow", `await ctx.task("a", { prompt: "P" });`);
    w.model.play([call("subagent", { agent: "worker", task: "x" })]);
    await w.cli("run", "flow");
    expect(w.model.last.result).toContain("not available");
    expect(w.model.last.tools.filter((name) => /subagent|workflow|ask_user/.test(name))).toEqual([]);
  });
});

describe.concurrent("resuming", () => {
  test("tries again the failure that ended the run, and not one that its code dealt with", async () => {
    using w = new Flows();
    w.define(
      "flow",
      `const fail = (name) => ctx.tool(name, {}, () => { mark(name); if (!existsSync("fixed")) throw new Error("broken"); });
       await fail("handled").catch(() => {});
       try { await fail("fatal"); } catch (cause) { await ctx.tool("tidy", {}, () => mark("tidy")); throw new Error("wrapped", { cause }); }`,
    );
    const { id, code, stderr } = await w.cli("run", "flow");
    expect([code, stderr]).toEqual([1, expect.stringContaining("failed. wrapped")]);
    w.write("fixed", "");
    expect((await w.cli("resume", id)).code).toBe(0);
    expect(w.marks).toEqual(["handled", "fatal", "tidy", "fatal"]);
  });

  test("gives concurrent calls of one name their own results, in the order that they came", async () => {
    using w = new Flows();
    w.define(
      "flow",
      `const order = [];
       await Promise.all(["late", "early"].map(async (name) => {
         await ctx.tool("wait", name, async () => { if (name === "late") await fileAppears("go"); });
         order.push(name);
         const { text } = await ctx.task("same", { prompt: name });
         if (text !== "<" + name + ">") throw new Error("mixed up");
         await ctx.tool("go", name, () => Bun.write(ctx.cwd + "/../go", ""));
       }));
       await ctx.ui.confirm("Replay?");
       return { out: order };`,
    );
    w.model.play(echo);
    const { id } = await w.cli("run", "flow");
    await w.cli("answer", id, "y");
    expect((await w.cli("resume", id)).json).toEqual({ out: ["early", "late"] });
    expect(w.model.requests).toHaveLength(2);
  });

  test("a budget blocks between steps, counts child workflows, and can be raised", async () => {
    using w = new Flows();
    const before = `const child = workflow({ outputs: {}, run: async (ctx) => void (await ctx.task("inner", { prompt: "INNER" })) });`;
    w.define("flow", `await ctx.workflow(child); await ctx.task("b", { prompt: "B" });`, {
      before,
      spec: "budget: { maxTokens: 1e9 },",
    });
    const { id, code, stderr } = await w.cli("run", "flow", "--budget", "maxTokens=10");
    expect([code, stderr]).toEqual([3, expect.stringMatching(/blocked.*maxTokens is at \d+ of 10\./)]);
    expect((await w.cli("resume", id)).code).toBe(3);
    expect((await w.cli("resume", id, "--budget", "maxTokens=0")).code).toBe(0);
    expect(w.prompts()).toEqual(["INNER", "B"]);
  });

  test("a cost budget refuses a model whose price is unknown", async () => {
    using w = new Flows();
    w.define("flow", `await ctx.task("a", { prompt: "A" });`);
    const { id, code, stderr } = await w.cli("run", "flow", "--budget", "maxCost=1");
    expect([code, stderr, w.prompts()]).toEqual([1, expect.stringMatching(/price of .* is unknown/), []]);
    expect((await w.cli("resume", id, "--budget", "maxCost=0")).code).toBe(0);
  });

  test("a cost budget stops a task that falls back to a model whose price is unknown", async () => {
    using w = new Flows();
    const config = JSON.parse(w.text(`${w.agentDir}/models.json`));
    config.providers.scripted.models.push({ id: "priced", cost: { input: 1, output: 1, cacheRead: 0, cacheWrite: 0 } });
    w.config("models.json", config);
    w.define("flow", `await ctx.task("a", { prompt: "A", model: "scripted/priced" }); mark("after");`);
    w.model.play([{ error: { status: 402, message: "insufficient_quota" } }]);
    const { code, stderr } = await w.cli("run", "flow", "--budget", "maxCost=1");
    expect([code, stderr, w.marks]).toEqual([1, expect.stringMatching(/price of .*scripted-1 is unknown/), []]);
  });

  test("a run may have more than a thousand steps", async () => {
    using w = new Flows();
    w.define(
      "flow",
      `let out = 0; for (let n = 0; n < 1100; n++) out += await ctx.tool("n", {}, () => n); await ctx.ui.input("?"); return { out };`,
    );
    const { id } = await w.cli("run", "flow");
    await w.cli("answer", id, "go");
    expect((await w.cli("resume", id)).json).toEqual({ out: (1099 * 1100) / 2 });
  });
});

describe.concurrent("gates", () => {
  test("a gate is not caught by the workflow, and a step beside it keeps its result", async () => {
    using w = new Flows();
    w.define(
      "flow",
      `const asked = Promise.all([ctx.ui.confirm("Sure?"), ctx.ui.editor("draft")]).catch(() => mark("caught"));
       const [answers] = await Promise.all([asked, ctx.tool("beside", {}, () => Bun.sleep(150).then(() => mark("beside")))]);
       return { out: answers };`,
    );
    const { id, code, stdout } = await w.cli("run", "flow");
    expect([code, stdout]).toEqual([3, ""]);
    const { status, stages } = await w.runs(id);
    expect(status).toBe("awaiting_input");
    expect((await w.cli("answer", id, "no")).stderr).toContain("Say which question");
    expect((await w.cli("answer", id, "maybe", "--stage", stages[0].id)).stderr).toContain("Say yes or no");
    await w.cli("answer", id, "NO", "--stage", stages[0].id);
    await w.cli("answer", id, "final text");
    expect((await w.cli("resume", id)).json).toEqual({ out: [false, "final text"] });
    expect(w.marks).toEqual(["beside"]);
  });

  test("an approval does not pass to a question that has been changed", async () => {
    using w = new Flows();
    w.define("flow", `return { out: await ctx.ui.confirm("Deploy to staging?") };`);
    const { id } = await w.cli("run", "flow");
    await w.cli("answer", id, "yes");
    w.define("flow", `return { out: await ctx.ui.confirm("Deploy to production?") };`);
    expect(await w.cli("resume", id)).toMatchObject({ code: 3, stderr: expect.stringContaining("production") });
  });
});

describe.concurrent("tools and endings", () => {
  test("ctx.tool retries, times out, returns failures, and refuses what is not JSON", async () => {
    using w = new Flows();
    w.define(
      "flow",
      `let calls = 0;
       const returning = { failureMode: "return" };
       const flaky = () => { if (++calls < 3) throw new Error("flaky"); return "ok"; };
       return { out: [
         await ctx.tool("retry", {}, flaky, { ...returning, retriesAllowed: true, intervalMs: 1 }),
         await ctx.tool("hang", {}, () => new Promise(() => {}), { ...returning, timeoutMs: 10 }),
         await ctx.tool("map", {}, () => ({ seen: new Map() }), returning),
         await ctx.ui.select("Which?", []).catch((error) => error.message),
       ] };`,
    );
    expect((await w.cli("run", "flow")).json.out).toMatchObject([
      { ok: true, value: "ok", attempts: 3, cached: false },
      { ok: false, error: { name: "TimeoutError" }, attempts: 1 },
      { ok: false, error: { message: expect.stringContaining('"seen" is a Map') } },
      expect.stringContaining("has no options"),
    ]);
  });

  test("ctx.exit ends a child or the run, whoever catches it", async () => {
    using w = new Flows();
    const before = `const child = workflow({ name: "kid", inputs: { n: Type.Number({ default: 2 }) }, outputs: { n: Type.Number(), m: Type.Number() },
      run: (ctx) => ctx.exit({ status: "skipped", reason: "why", outputs: { n: ctx.inputs.n } }) });`;
    w.define(
      "flow",
      `const { runId, ...out } = await ctx.workflow(child);
       try { ctx.exit({ status: "cancelled", outputs: { out } }); } catch {}
       await ctx.tool("after", {}, () => mark("after"));`,
      { before },
    );
    const { id, code, json } = await w.cli("run", "flow");
    expect(code).toBe(1);
    expect(json.out).toEqual({
      workflow: "kid",
      status: "skipped",
      exited: true,
      outputs: { n: 2 },
      exitReason: "why",
    });
    expect(w.marks).toEqual([]);
    expect((await w.cli("resume", id)).stderr).toContain("has ended (cancelled)");
  });

  test.each([
    ['await ctx.tool("outer", {}, () => ctx.ui.confirm("?"));', 'within the step "outer"'],
    ["null.oops;", "(line 7)"],
    ["return { extra: 1 };", '"extra" is not declared'],
    ["await ctx.workflow(deep);", "more than 4 deep"],
    ['await ctx.task("a", { prompt: "P", tools: "read" });', "tools: expected array"],
    ['await ctx.task("a", { prompt: "P", model: "no/such" });', 'no provider "no"'],
  ])("%s fails the run, before any model call", async (body, reason) => {
    using w = new Flows();
    w.define("flow", body, { before: "const deep = workflow({ outputs: {}, run: (ctx) => ctx.workflow(deep) });" });
    expect(await w.cli("run", "flow")).toMatchObject({ code: 1, stderr: expect.stringContaining(reason) });
    expect(w.model.requests).toEqual([]);
  });
});
