import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { call, Workspace } from "../support/workspace.ts";

const count = (text: string, word: string) => text.split(word).length - 1;

test("a subfolder's instructions and a rule for its paths arrive once, after what was already sent", async () => {
  using w = new Workspace();
  w.write("a/AGENTS.md", "OUTER_RULE @more.md");
  w.write("a/more.md", "IMPORTED_RULE");
  w.write("a/b/CLAUDE.md", "INNER_RULE");
  w.write("node_modules/x/AGENTS.md", "FOREIGN_RULE");
  w.write(".claude/rules/all.md", "STANDING_RULE");
  w.write(".claude/rules/deep/ts.md", "---\npaths: a/**/*.{ts,tsx}, lib/*\n---\nSCOPED_RULE");
  w.write(".claude/rules/py.md", '---\npaths:\n  - "**/*.py"\n---\nPYTHON_RULE');
  const reads = ["a/b/x.ts", "a/y.ts", "node_modules/x/z.js"].map((name) =>
    call("read", { path: w.write(name, "1\n") }),
  );
  await w.run(["--approve", "-p", "go"], reads);
  const [first, second] = w.model.requests;
  expect(first!.raw.match(/[A-Z]+_RULE/g)).toEqual(["STANDING_RULE"]);
  expect(w.model.last.system).toBe(first!.system);
  expect(w.model.last.messages.slice(0, second!.messages.length)).toEqual(second!.messages);

  await w.run(["--approve", "-c", "-p", "again"], reads);
  const expected = ["STANDING", "OUTER", "INNER", "SCOPED", "IMPORTED"].map((name) => `${name}_RULE`);
  expect(w.model.last.raw.match(/[A-Z]+_RULE/g)).toEqual(expected);
});

test.each(["verbatim", "summary"])("they stay whole through a compaction: %s", async (strategy) => {
  using w = new Workspace({
    contextWindow: 16_000,
    settings: { compaction: { strategy, reserveTokens: 4000, keepRecentTokens: 1000 } },
  });
  w.write("a/AGENTS.md", "NESTED_RULE\n".repeat(20));
  const steps = [call("read", { path: w.write("a/x", "1\n") })];
  for (let n = 0; n < 8; n++)
    steps.push(call("read", { path: w.write(`f${n}`, `line of file ${n} here\n`.repeat(300)) }));
  await w.run(["--approve", "-p", "go"], ({ tools }) => (tools.length > 0 && steps.shift()) || { text: "done" });
  expect(w.text(w.sessionFiles()[0]!)).toContain('"type":"compaction"');
  expect(count(w.model.last.raw, "NESTED_RULE")).toBe(20);
});

test.each([["--no-approve"], ["--approve", "-nc"]])("none arrives with %s", async (...flags) => {
  using w = new Workspace();
  w.write("a/AGENTS.md", "NESTED_RULE");
  w.write(".claude/rules/all.md", "STANDING_RULE");
  await w.run([...flags, "-p", "go"], [call("read", { path: w.write("a/x", "1\n") })]);
  expect(w.model.last.raw).not.toContain("_RULE");
});

test("imports are followed once, not from code, and not out of the project without consent", async () => {
  using w = new Workspace({ settings: { allowedImports: ["~/allowed.md"] } });
  w.config("AGENTS.md", "@~/mine.md");
  w.write(
    "CLAUDE.md",
    "See @docs/my\\ style.md.\n`@no.md` me@no.md @types/node\n```\n@no.md\n```\n@~/private.md @~/allowed.md",
  );
  w.write("docs/my style.md", "STYLE_RULE @../CLAUDE.md @deep.md");
  w.write("docs/deep.md", "DEEP_RULE @deep.md");
  w.write("no.md", "CODE_RULE");
  for (const name of ["mine", "private", "allowed"]) w.write(join(w.home, `${name}.md`), `${name.toUpperCase()}_RULE`);
  const { stderr } = await w.run(["--approve", "-p", "go"]);
  expect(w.model.last.system.match(/[A-Z]+_RULE/g)).toEqual(["MINE_RULE", "STYLE_RULE", "DEEP_RULE", "ALLOWED_RULE"]);
  expect(stderr).toMatch(/private\.md, which is outside the project.*allowedImports/);
});

test("a Claude Code command runs its own shell commands and attaches its files, and arguments stay text", async () => {
  using w = new Workspace();
  w.write("notes.md", "NOTES");
  w.write(
    ".claude/commands/init.md",
    "First $0, then $1. Got !`echo \"$1\" | awk '{print $0}'` and !`printf '$%s' 1`. See @$0.",
  );
  await w.run(["--approve", "-p", '/init notes.md "$(touch x)!`touch x`"']);
  const typed = "$(touch x)!`touch x`";
  expect(w.model.last.messages[0]!.text).toBe(
    `First notes.md, then ${typed}. Got ${typed} and $1. See @notes.md.\n\n<file name="notes.md">\nNOTES\n</file>`,
  );
  expect(existsSync(join(w.project, "x"))).toBe(false);
});

test("a command brings the instructions of the folders that it enters or names", async () => {
  using w = new Workspace();
  for (const name of ["A", "A/my B", "C", "D"]) w.write(`${name}/AGENTS.md`, `${name.at(-1)}_RULE`);
  await w.run(["--approve", "-p", "go"], [call("bash", { command: 'ls C/; echo D; cd A&&(cd "my B"; ls)' })]);
  expect(w.model.last.raw.match(/[A-Z]_RULE/g)).toEqual(["C_RULE", "A_RULE", "B_RULE"]);
});
