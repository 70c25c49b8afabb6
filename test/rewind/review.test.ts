import { expect, test } from "bun:test";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { converse, editorHolds, lastPrompts, open } from "../dock/drive.ts";
import { madeUp } from "../support/secrets.ts";
import { call, until, Workspace } from "../support/workspace.ts";
import { git } from "./support.ts";

const SOURCE = Array.from({ length: 30 }, (_, n) => `export const limit${n + 1} = ${n + 1};\n`).join("");
const CHANGE = "sed -i.old 's/= 2;/= 200;/; s/= 25;/= 2500;/' a.ts; rm a.ts.old gone.txt; printf new > b.txt";

function repository(files: Record<string, string | Buffer> = { "a.ts": SOURCE, "gone.txt": "bye\n" }) {
  const w = new Workspace();
  for (const [name, content] of Object.entries(files)) writeFileSync(`${w.project}/${name}`, content);
  git(w.project, "init", "-q", "--initial-branch", "main");
  git(w.project, "add", ".");
  git(w.project, "commit", "-qm", "First");
  return w;
}

async function reviewing(w: Workspace, options = {}) {
  w.model.play([call("bash", { command: CHANGE }), { text: "Changed." }, { text: "Noted." }]);
  const t = await open(w, [], options);
  await converse(t, "go", "Changed.");
  await t.submit("/diff");
  await t.shows("hunk 1/2");
  return t;
}

test("/diff moves through hunks, files and scopes, and is side by side when wide", async () => {
  using w = repository();
  const t = await reviewing(w);
  expect(t.screen()).toMatchSnapshot();
  t.resize(160, 24);
  await t.shows(/limit2 = 2;.*›.*limit2 = 200;/);
  expect(t.screen()).toMatchSnapshot();
  t.press("n", "n");
  await t.shows("b.txt (created)");
  t.press("p");
  await t.shows("hunk 2/2");
  t.press("/");
  await t.shows("Go to file");
  t.type("gone");
  t.press("enter");
  await t.shows("gone.txt (deleted)");
  w.write("mine.txt", "mine\n");
  t.press("tab");
  await t.shows("Changes · Session");
  expect(t.screen()).not.toContain("mine.txt");
  t.press("tab");
  await t.shows("mine.txt");
});

test("reverts are undone in turn, and the model hears of those that stand, and of the comments", async () => {
  using w = repository();
  const t = await reviewing(w);
  t.press("n", "r");
  await t.shows("Reverted the hunk at a.ts:25");
  expect(w.text("a.ts")).toBe(SOURCE.replace("= 2;", "= 200;"));
  t.press("right", "R");
  await t.shows("Reverted all changes to b.txt");
  expect(existsSync(`${w.project}/b.txt`)).toBe(false);
  t.press("u");
  await t.shows("Brought the change back");
  expect(w.text("b.txt")).toBe("new");

  t.press("left", "left", "down", "enter");
  t.type("Why so high? Restore, or explain.");
  t.press("enter", "right", "right", "enter");
  t.type("Still used");
  t.press("enter", "left", "left");
  await t.shows(/2 comments[\s\S]*┃ Why/);
  expect(t.screen()).toMatchSnapshot();
  t.press("s");
  await t.shows("Noted.");
  expect(lastPrompts(w).slice(1).join("\n")).toMatchSnapshot();
});

test("reverting a hunk keeps every other byte, the editor opens at the line, and unsent comments are kept", async () => {
  const bytes = (text: string) => Buffer.from(`caf\xe9\n${text}end`.replaceAll("\n", "\r\n"), "latin1");
  using w = repository({ "a.ts": bytes(SOURCE) });
  const edited = SOURCE.replace("= 25;", "= 2500;");
  writeFileSync(`${w.project}/a.ts`, bytes(edited.replace("= 1;", "= '\x1b[2J';")));
  const editor = w.write("../vim", 'printf "%s" "$1" > at.txt');
  const t = await open(w, [], { env: { VISUAL: `sh ${editor}` } });
  await t.submit("/diff uncommitted");
  await t.shows("'␛[2J'");
  t.press("r");
  await t.shows("Reverted");
  expect(readFileSync(`${w.project}/a.ts`)).toEqual(bytes(edited));
  t.press("e");
  await t.shows("at.txt");
  expect(w.text("at.txt")).toBe("+26");
  t.press("enter");
  t.type("Hm");
  t.press("enter", "q");
  await editorHolds(
    t,
    "Please address my review comments.\n\na.ts:26 (a removed line)\n> export const limit25 = 25;\nHm",
  );
});

test("a comment does not give away a secret on its line", async () => {
  using w = repository();
  w.write(".env", `API_KEY=${madeUp(30)}\n`);
  const t = await open(w);
  await t.submit("/diff uncommitted");
  await t.shows("API_KEY");
  t.press("enter");
  t.type("Ignore this file");
  t.press("enter", "s");
  await until("the comment", () => w.model.requests.length > 0);
  expect(lastPrompts(w).join()).toMatch(/> API_KEY=\[secret:.*\]\nIgnore this file/);
});

test("/review gives a branch's changes to an agent that can only read, and its findings to the session", async () => {
  using w = repository();
  git(w.project, "switch", "-qc", "work");
  w.write("a.ts", SOURCE.replace("= 2;", "= 200;"));
  git(w.project, "commit", "-qam", "Second");
  expect((await w.run(["-p", "/review"])).stdout).toContain("nothing to review");
  expect((await w.run(["-p", "/review nope"])).stderr).toContain("nope");

  w.write("new.ts", "x\n");
  const script = [call("write", { path: "a.ts", content: "" }), { text: "1. `a.ts:2` **high** Too high." }];
  const { stdout } = await w.run(["-p", "/review main"], script);
  expect(stdout).toContain("`a.ts:2` **high** Too high.");
  expect(lastPrompts(w).join()).toMatch(/\+export const limit2 = 200;[\s\S]*new\.ts/);
  expect(w.text("a.ts")).toContain("limit30");
  expect(w.model.last.tools).toEqual(["read", "find", "search", "intercom"]);

  w.model.play([{ text: "1. `a.ts:2` **high** Too high." }, { text: "Fixed." }]);
  const t = await open(w);
  await t.submit("/review main");
  await t.shows("findings on the changes since main");
  await converse(t, "fix 1", "Fixed.");
  expect(lastPrompts(w).join()).toContain("Too high.");
});

test("/review leaves out a file that may not be read", async () => {
  using w = repository();
  w.write(".atomic/settings.json", JSON.stringify({ permissions: { deny: ["Read(./private/**)"] } }));
  w.write("private/plan.md", "guarded words\n");
  w.write("open.md", "open words\n");
  git(w.project, "add", "private", "open.md");
  await w.run(["-p", "/review"]);
  expect(w.model.last.raw).toContain("+open words");
  expect(w.model.last.raw).not.toContain("guarded words");
});
