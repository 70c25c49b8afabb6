import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { splitAssignments } from "../../plugins/workflows/catalog/assignments.ts";
import { Flows } from "./support.ts";

const INPUTS = `inputs: { text: Type.String(), n: Type.Integer({ default: 1 }), mode: Type.Optional(Type.Union([Type.Literal("a"), Type.Literal("b")])) },`;
const plain = (name: string, out: string) =>
  `import { workflow } from "@bastani/workflows"; import { Type } from "typebox";
   export default workflow({ name: "${name}", outputs: { out: Type.String() }, run: () => ({ out: "${out}" }) });`;

describe.concurrent("atomic workflow", () => {
  test("prints only the outputs on stdout, and lists runs newest first", async () => {
    using w = new Flows();
    w.define("flow", `console.log("noise"); await ctx.tool("step", {}, () => {}); return { out: ctx.inputs };`, {
      spec: INPUTS,
    });
    const older = await w.cli("run", "flow", "text=123");
    expect(older.json).toEqual({ out: { text: "123", n: 1 } });
    expect(older.stderr).toContain("[step] done");
    const newer = await w.cli("run", "FLOW", "text=a=b", "n=2", "mode=b");
    expect(newer.json).toEqual({ out: { text: "a=b", n: 2, mode: "b" } });
    expect(await w.runs()).toMatchObject([newer, older].map(({ id }) => ({ id, name: "flow", status: "completed" })));
  });

  test.if(process.platform === "linux")("keeps what a workflow's programs print out of its JSON", async () => {
    using w = new Flows();
    const spawn = `Bun.spawnSync(["echo", "SPAWNED"], { stdout: "inherit" })`;
    w.define("flow", `await Bun.$\`echo SHELL\`; ${spawn}; return { out: 1 };`);
    const { stdout, stderr } = await w.cli("run", "flow");
    expect(JSON.parse(stdout)).toEqual({ out: 1 });
    expect(stderr).toContain("SHELL\nSPAWNED");
  });

  test("of two resumes at once, one does the work and the other fails", async () => {
    using w = new Flows();
    w.define("flow", `await ctx.ui.confirm("Go?"); await ctx.tool("t", {}, () => (mark("t"), fileAppears("go")));`);
    const { id } = await w.cli("run", "flow");
    await w.cli("answer", id, "yes");
    const both = [w.cli("resume", id), w.cli("resume", id)];
    expect(await Promise.race(both)).toMatchObject({ code: 1, stderr: expect.stringContaining("is running in") });
    w.release("go");
    expect((await Promise.all(both)).map(({ code }) => code).sort()).toEqual([0, 1]);
    expect(w.marks).toEqual(["t"]);
  });

  test("refuses a word that it would have no use for, and does nothing", async () => {
    using w = new Flows();
    w.define("flow", `await ctx.ui.confirm("Go?");`);
    const { id } = await w.cli("run", "flow");
    expect(await w.cli("quit", id, "0badc0de")).toMatchObject({ code: 1, stderr: expect.stringContaining("0badc0de") });
    expect(await w.runs()).toMatchObject([{ status: "awaiting_input" }]);
  });

  test("refuses wrong inputs, all at once, and starts no run", async () => {
    using w = new Flows();
    w.define("flow", `await ctx.task("a", { prompt: "P" });`, { spec: INPUTS });
    const { code, stderr } = await w.cli("run", "flow", 'n="2"', "mode=c", "txet=x");
    expect(code).toBe(1);
    expect(stderr).toContain(
      '"txet" is not declared; "text" is missing; "n" must be integer; "mode" must be one of "a" | "b"',
    );
    expect(await w.runs()).toEqual([]);
    expect(w.model.requests).toEqual([]);
  });

  test("does not exit 0 for a run whose code ends the process", async () => {
    using w = new Flows();
    w.define("flow", "process.exit(0);");
    expect(await w.cli("run", "flow")).toMatchObject({ code: 1, stderr: expect.stringContaining("ctx.exit") });
  });

  test("reports a broken file, loads the rest, and runs nothing in its place", async () => {
    using w = new Flows();
    w.config("workflows/goal.ts", "export default workflow({");
    w.config(
      "workflows/no-outputs.js",
      `import { workflow } from "atomic-agent/workflows"; export default workflow({ run() {} });`,
    );
    w.config("workflows/saved-on-windows.mjs", `\uFEFF${plain("Good One", "x").replaceAll("\n", "\r\n")}`);
    w.config(
      "workflows/several.ts",
      `import { workflow } from "@bastani/atomic/workflows"; import { ralph } from "@bastani/atomic/workflows/builtin";
       export const first = workflow({ outputs: {}, autoAttach: true, description: ralph.name, run() {} });
       export const second = workflow({ outputs: {}, run() {} });`,
    );
    const { json, stderr } = await w.cli("list", "--json");
    expect(json.filter(({ scope }) => scope === "user").map(({ name }) => name)).toEqual([
      "good-one",
      "first",
      "second",
    ]);
    expect(stderr).toMatch(/goal\.ts is skipped.*no-outputs\.js is skipped.*outputs.*ignored: autoAttach/s);
    expect(await w.cli("run", "goal", "objective=x")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("goal.ts"),
    });
  });

  test("a project's workflow needs trust, to start and to resume, and then comes first", async () => {
    using w = new Flows();
    w.config("workflows/flow.ts", plain("flow", "user"));
    w.write(
      ".atomic/workflows/flow.ts",
      plain("flow", "project").replace("() => (", `async (ctx) => (await ctx.ui.input("?"), `),
    );
    expect((await w.cli("run", "flow")).json).toEqual({ out: "user" });
    const { id } = await w.cli("run", "flow", "--approve");
    await w.cli("answer", id, "x");
    expect(await w.cli("resume", id)).toMatchObject({ code: 1, stderr: expect.stringContaining("is not loaded") });
    expect((await w.cli("resume", id, "--approve")).json).toEqual({ out: "project" });
  });

  test("the configuration names files and sets a budget", async () => {
    using w = new Flows();
    const file = w.define("../elsewhere", `for (const n of [1, 2]) await ctx.task("t", { prompt: "P" + n });`);
    w.config("extensions/workflow/config.json", { workflows: { alias: { path: file } }, budget: { maxTokens: 1 } });
    expect((await w.cli("run", "alias")).code).toBe(3);
    expect(w.prompts()).toEqual(["P1"]);
  });

  test("a damaged run is named, and the others are still listed", async () => {
    using w = new Flows();
    w.define("flow", "");
    const { id } = await w.cli("run", "flow");
    w.config("../workflows/runs/00000000-dead/run.db", "not a database, and long enough to be taken for one".repeat(9));
    const { json, stderr } = await w.cli("status", "--json");
    expect(json.map((run) => run.id)).toEqual([id]);
    expect(stderr).toContain("00000000-dead/run.db cannot be opened");
  });

  test("a run stored in format 1 resumes with all its results", async () => {
    using w = new Flows();
    const fixture = join(import.meta.dir, "../fixtures/workflow-run-v1");
    const id = "11111111-2222-4333-8444-555555555555";
    const directory = join(w.home, ".atomic/workflows/runs", id);
    mkdirSync(directory, { recursive: true });
    const database = new Database(join(directory, "run.db"));
    database.run(readFileSync(join(fixture, "run.sql"), "utf8").replaceAll("/project", w.project));
    database.close();
    w.config("workflows/stored.ts", readFileSync(join(fixture, "stored.ts"), "utf8"));

    expect(await w.runs(id)).toMatchObject({ status: "awaiting_input", tokens: 1924 });
    await w.cli("answer", id, "b");
    expect((await w.cli("resume", id)).json).toEqual({ out: ["first answer", 42, "stored failure", true, "b"] });
    expect(w.model.requests).toEqual([]);
  });
});

describe("a typed line of inputs", () => {
  test("keeps unquoted words, quotes and JSON together", () => {
    const line = `prompt=don't break it n=3 quoted='a b=c' list=["x y=1", 2] path="C:\\dir x=1"`;
    expect(splitAssignments(line)).toEqual([
      "prompt=don't break it",
      "n=3",
      "quoted=a b=c",
      'list=["x y=1", 2]',
      "path=C:\\dir x=1",
    ]);
  });

  test("gives back any values that are written as JSON", () => {
    const text = fc.string({ unit: fc.constantFrom("a", " ", "=", '"', "'", "\\", "[", "\n") });
    fc.assert(
      fc.property(fc.array(fc.oneof(text, fc.array(text), fc.dictionary(text, text), fc.integer())), (values) => {
        const words = values.map((value, index) => `key${index}=${JSON.stringify(value)}`);
        expect(splitAssignments(words.join(" "))).toEqual(words);
      }),
      { seed: 8 },
    );
  });
});
