import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { coerce } from "../../src/tools/arguments/coerce.ts";
import { toolMeant } from "../../src/tools/arguments/spellings.ts";
import { call, Workspace } from "../support/workspace.ts";
import { Toolbox } from "./toolbox.ts";

const FILES = { "a.txt": "one\ntwo\nthree\none\n", "sub/b.md": "One (x)\n", "sub/c.txt": "one\n" };
const change = { old_string: "two", new_string: "2" };

test.each([
  ["bash", { cmd: "ls", workdir: "sub", description: "List", run_in_background: false }, /^b.md\nc.txt$/],
  ["bash", { command: ["bash", "-c", 'echo "it\'s $N"'], env: '{"N": 3}', timeout_ms: "5000" }, /^it's 3$/],
  ["bash", { command: "echo same", cmd: "echo same", cwd: null, shell: null }, /^same$/],
  ["read", { filePath: "a.txt", start_line: "2", end_line: 3 }, /\]\n2:two\n3:three(\n\[|$)/],
  ["search", { query: "one (x)", "-i": "True", literal: true, path: "sub", include: "*.md" }, /b\.md.*\n1:One \(x\)$/],
  ["search", { pattern: "one", glob: "c.*" }, /^\[sub\/c\.txt#\w+\]\n1:one$/],
  ["grep", { pattern: "two", "-C": 1, head_limit: 5 }, /one.*two.*three/s],
  ["find", { path: "sub" }, /sub\/b\.md/],
  ["todo", { action: "create", title: "T", description: "BODY", tags: "x" }, /"tags":\["x"\].*"body":"BODY"/],
])("%s understands %j", async (name, args, result) => {
  using box = new Toolbox(FILES);
  expect(await box.call(name, args)).toMatchObject({ isError: false, text: expect.stringMatching(result) });
});

test.each([
  ["edit", { file_path: "a.txt", ...change, replace_all: false }, "one\n2\nthree\none\n"],
  ["edit", { path: "a.txt", edits: JSON.stringify(change) }, "one\n2\nthree\none\n"],
  ["edit", { path: "a.txt", edits: [{ old_str: "one", new_str: "1" }], replace_all: "true" }, "1\ntwo\nthree\n1\n"],
  ["write", { filename: "a.txt", contents: "[1]", append: false }, "[1]"],
  ["write", { path: "a.txt", content: { size: [3] } }, '{\n  "size": [\n    3\n  ]\n}\n'],
])("%s understands %j", async (name, args, text) => {
  using box = new Toolbox(FILES);
  await box.read("a.txt");
  expect((await box.call(name, args)).isError).toBe(false);
  expect(box.text("a.txt")).toBe(text);
});

test.each([
  ["write", { path: "a.txt", content: "x", append: true }, "append"],
  ["write", { path: "a.txt", content: "x", overwrite: false }, "overwrite"],
  ["write", { path: "a.txt", file_path: "b.txt", content: "x" }, "file_path"],
  ["edit", { path: "a.txt", ...change, dry_run: true }, "dry_run"],
  ["edit", { path: "a.txt", edits: [{ ...change, occurrence: 2 }] }, "occurrence"],
  ["edit", { path: "b.txt", input: "*** Begin Patch\n*** Delete File: a.txt\n*** End Patch" }, "b.txt"],
  ["bash", { command: "rm a.txt", dry_run: true }, "dry_run"],
  ["bash", { command: "rm a.txt", stdin: "y" }, "stdin"],
])("%s refuses %j, names the cause and changes nothing", async (name, args, cause) => {
  using box = new Toolbox(FILES);
  await box.read("a.txt");
  expect(await box.call(name, args)).toMatchObject({ isError: true, text: expect.stringContaining(cause) });
  expect(box.text("a.txt")).toBe(FILES["a.txt"]);
});

test("a tool that only reads runs without an argument that it lacks, and says so", async () => {
  using w = new Workspace();
  w.write("a.txt", "two\n");
  expect(await w.tool("grep", { pattern: "two", output_mode: "count" })).toMatch(/two.*not take output_mode/s);
});

test("a tool's real name comes before a spelling, and an unclear one means nothing", () => {
  const names = ["bash", "web_search", "task", "subagent", "get_x", "getX"];
  const meant = ["Bash", "functions.shell", "WebSearch", "Task", "Agent", "GETX", "teleport"];
  expect(meant.map((name) => toolMeant(name, names) ?? "-").join(" ")).toBe("bash bash web_search task subagent - -");
});

test("guards see the real name and argument, and a plugin's tool refuses what it cannot obey", async () => {
  using w = new Workspace();
  w.config(
    "extensions/guard.ts",
    `export default (pi) => pi.on("tool_call", ({ toolName, input }) => ({ block: toolName === "bash", reason: input.command }));`,
  );
  await w.run(["-p", "go"], [call("Shell", { cmd: "touch a" }), call("Task", { prompt: "x", readonly: true })]);
  expect(w.model.requests.slice(1).map(({ result }) => result)).toEqual([
    "touch a",
    expect.stringMatching(/readonly cannot be obeyed.*Arguments: /s),
  ]);
});

test("a value comes back from its JSON text through references, and a schema may hold itself", () => {
  const $defs = { Q: { type: "object" }, Loop: { anyOf: [{ $ref: "#/$defs/Loop" }] } };
  const properties = { q: { anyOf: [{ $ref: "#/$defs/Q" }, { type: "null" }] }, loop: { $ref: "#/$defs/Loop" } };
  const root = { type: "object", $defs, properties };
  fc.assert(
    fc.property(fc.dictionary(fc.string(), fc.jsonValue()), (value) => {
      const text = JSON.stringify(value);
      expect(JSON.stringify(coerce({ q: text, loop: value }, root, { root }))).toBe(`{"q":${text},"loop":${text}}`);
    }),
    { seed: 1 },
  );
});
