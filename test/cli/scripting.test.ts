import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { Rpc } from "../support/rpc.ts";
import { call, jsonLines, Workspace } from "../support/workspace.ts";

const bash = (command) => call("bash", { command });
const busy = ({ index }) => bash(`echo ${index}`);
const resultOf = ({ stdout }) => jsonLines(stdout).at(-1).result;
const isParent = ({ messages }) => messages[0].text.includes("PARENT");
const delegate = call("subagent", { agent: "debugger", task: "do" });

describe("--verify", () => {
  const CHECK = "echo . >> ../checks; grep -q right a.txt || { echo STILL_$((6*7)); exit 1; }";
  const attempt = (word) => [bash(`echo ${word} > a.txt`), { text: "Done." }];

  test("a failure goes back to the model, and a pass costs no request", async () => {
    using w = new Workspace();
    const run = await w.run(["--verify", CHECK, "-p", "go"], [...attempt("wrong"), ...attempt("right")]);
    expect([run.code, run.stdout, w.model.requests.length]).toEqual([0, "Done.\n", 4]);
    expect(w.model.requests[2].raw).toContain("STILL_42");
  });

  test("the setting gives up after three repairs, and checks nothing after reads", async () => {
    using w = new Workspace({ settings: { verify: CHECK } });
    const failed = await w.run(["-p", "go"], ({ index }) => attempt(`wrong${index}`)[index % 2]);
    expect([failed.code, failed.stderr]).toEqual([1, expect.stringContaining("STILL_42")]);
    expect((await w.run(["-p", "go"], [call("read", { path: "a.txt" })])).code).toBe(0);
    expect((await w.run(["--verify", "", "-p", "go"], attempt("wrong"))).code).toBe(0);
    expect(w.text("../checks")).toBe(".\n".repeat(4));
  });

  test("a value is handed in again after a failure", async () => {
    using w = new Workspace();
    const schema = w.write("../schema.json", '{"type":"integer"}');
    const value = (n) => call("structured_output", { value: n });
    const script = [bash("echo wrong > a.txt"), value(1), ...attempt("right"), value(2)];
    expect((await w.run(["--verify", CHECK, "--output-schema", schema, "-p", "go"], script)).stdout).toBe("2\n");
  });
});

describe("limits", () => {
  test("--max-turns counts children, and the result says what was used", async () => {
    using w = new Workspace();
    const script = (request) => (!isParent(request) ? busy(request) : request.result ? { text: "wait" } : delegate);
    const run = await w.run(["--max-turns", "6", "--mode", "json", "PARENT"], script);
    expect([run.code, run.stderr, w.model.requests.length]).toEqual([3, expect.stringContaining("--max-turns"), 6]);
    expect(resultOf(run)).toMatchObject({ status: "limit" });
    const results = jsonLines(run.stdout).flatMap(({ type, result }) => (type === "agent_settled" ? result : []));
    expect(results.reduce((sum, { turns }) => sum + turns, 0)).toBe(6);
    expect(results.reduce((sum, { usage }) => sum + usage.output, 0)).toBe(60);
    const next = await w.run(["-c", "--max-turns", "1", "--mode", "json", "go on"]);
    expect([next.code, resultOf(next)]).toMatchObject([0, { status: "completed", turns: 1 }]);
  });

  test("--max-cost needs a price, and then stops at it", async () => {
    using w = new Workspace();
    const refused = await w.run(["--max-cost", "1", "-p", "go"]);
    expect([refused.code, refused.stderr, w.model.requests.length]).toEqual([1, expect.stringContaining("price"), 0]);
    const models = await Bun.file(`${w.agentDir}/models.json`).json();
    for (const provider of Object.values(models.providers))
      for (const model of provider.models) model.cost = { input: 0, output: 40_000, cacheRead: 0, cacheWrite: 0 };
    w.config("models.json", models);
    const run = await w.run(["--max-cost", "1", "--mode", "json", "go"], busy);
    expect([run.code, resultOf(run)]).toMatchObject([3, { turns: 3, cost: expect.closeTo(1.2) }]);
  });

  test.each([
    ["a command", [bash("sleep 60")]],
    [
      "a child's command",
      (request) => (!isParent(request) ? bash("sleep 60") : request.result ? { text: "wait" } : delegate),
    ],
    ["the wait for background work", []],
  ])("--max-time stops %s", async (_, script) => {
    using w = new Workspace();
    if (script.length === 0)
      w.config(
        "extensions/slow.ts",
        'export default (pi) => pi.on("agent_start", () => pi.keepAlive(Bun.sleep(50_000)));',
      );
    const { code, stderr } = await w.run(["--max-time", "0.6s", "-p", "PARENT"], script);
    expect([code, stderr]).toEqual([3, expect.stringContaining("--max-time")]);
  });

  test("over RPC each prompt has a budget of its own", async () => {
    using w = new Workspace();
    w.model.play(busy);
    const rpc = new Rpc(w, ["--max-turns", "2"]);
    await rpc.prompt("one");
    await rpc.prompt("two");
    expect(w.model.requests).toHaveLength(4);
  });

  test.each([
    ["--max-turns", "0"],
    ["--max-cost", "lots"],
    ["--max-time", "5 years"],
    ["--output-schema", "missing.json"],
    ["--worktree", "fix the bug"],
  ])("%s %s is refused before any request", async (flag, value) => {
    using w = new Workspace();
    const { code, stderr } = await w.run([flag, value, "-p", "go"]);
    expect([code, stderr, w.model.requests.length]).toEqual([1, expect.stringContaining(flag), 0]);
  });
});

test("--output-schema prints a value that fits, or nothing", async () => {
  using w = new Workspace();
  w.write("s.json", '\ufeff{"type":"object","properties":{"bugs":{"type":"integer"}},"required":["bugs"]}');
  const args = ["--tools", "read", "--output-schema", "s.json", "-p", "go"];
  const handIn = (bugs) => call("structured_output", { bugs });
  expect(await w.run(args, [handIn("many"), { text: "2" }, handIn(2)])).toMatchObject({
    code: 0,
    stdout: '{"bugs":2}\n',
  });
  for (const reply of [handIn("many"), { text: "I will not" }]) {
    expect(await w.run(args, () => reply)).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining("corrections"),
    });
  }
});

test("--worktree leaves the checkout alone, keeps the work on a branch, and is trusted as the checkout is", async () => {
  using w = new Workspace();
  const sh = (script) => Bun.spawnSync(["sh", "-c", script], { cwd: w.project, env: w.env }).stdout.toString();
  w.write("AGENTS.md", "HOUSE_RULE");
  w.config("trust.json", { [w.project]: true });
  sh("git init -q && git add -A && git -c user.name=t -c user.email=t@t.test commit -qm first");
  await w.run(["--worktree", "try", "-p", "FIRST"], [call("write", { path: "new.txt", content: "x" })]);
  await w.run(["--worktree", "try", "-c", "-p", "again"], [bash("cat new.txt; git branch --show-current")]);
  expect(w.model.last.result).toContain("xatomic/try");
  expect(w.model.last.raw).toMatch(/HOUSE_RULE.*FIRST/s);
  expect([sh("git status --porcelain"), existsSync(`${w.project}.worktrees/try/new.txt`)]).toEqual(["", true]);
});
