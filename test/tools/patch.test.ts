import { expect, test } from "bun:test";
import * as fs from "node:fs";
import { structuredPatch } from "diff";
import * as fc from "fast-check";
import { parsePatch } from "../../src/tools/patch/parse-patch.ts";
import { placeHunks } from "../../src/tools/patch/place-hunks.ts";
import { spliceLines } from "../../src/tools/text/splice.ts";
import { install } from "../extensions/support.ts";
import { call, Workspace } from "../support/workspace.ts";
import { Toolbox } from "./toolbox.ts";

const patch = (...lines: string[]) => ["*** Begin Patch", ...lines, "*** End Patch"].join("\n");
const TWINS = "class A:\n  def f():\n    x = 1\n    y = 1\n  def fg():\n    x = 1\n\nclass B:\n  def f():\n    x = 1\n";

test("one patch updates, adds, moves and deletes", async () => {
  using box = new Toolbox({ "a.txt": "one\r\ntwo\r\n", "old.sh": "echo\n", "gone.bin": "\0" });
  fs.chmodSync(box.path("old.sh"), 0o750);
  const { text, details } = await box.script(
    patch(
      "*** Update File: a.txt\n@@\n one\n-two\n+2\n",
      "*** Add File: new/b.txt\n+new\n+",
      "*** Update File: old.sh\n*** Move to: bin/new.sh\n@@\n+exit",
      "*** Delete File: gone.bin",
    ),
  );
  expect(fs.readdirSync(box.cwd).sort()).toEqual(["a.txt", "bin", "new"]);
  expect(["a.txt", "new/b.txt", "bin/new.sh"].map((name) => box.text(name))).toEqual([
    "one\r\n2\r\n",
    "new\n\n",
    "echo\nexit\n",
  ]);
  expect(fs.statSync(box.path("bin/new.sh")).mode & 0o777).toBe(0o750);
  expect(details.paths).toEqual(["a.txt", "new/b.txt", "bin/new.sh", "old.sh", "gone.bin"]);
  expect(text).toMatch(/^\[a\.txt#\w{4}\]\n\[2 written\]\n[\s\S]*Deleted gone\.bin\.$/);
});

test.each([
  ["@@ class B:\n@@ def f\n-    x = 1\n+NEW", [10]],
  ["@@ def fg():\n-    x = 1\n+NEW", [6]],
  ["@@\n-    x = 1\n+NEW\n*** End of File", [10]],
  ["@@ -6,2 +6,2 @@\n-    x = 1  \n+NEW\n\n class B:", [6]],
  ["@@ class A:\n-    x = 1\n+NEW\n@@ class A:\n-    y = 1\n+NEW", [3, 4]],
  ["@@\n-    x = 1\n+NEW\n".repeat(3), [3, 6, 10]],
])("%j finds its place", async (hunks, numbers) => {
  using box = new Toolbox({ "a.txt": TWINS });
  await box.script(patch("*** Update File: a.txt", hunks));
  expect(box.text("a.txt").split("\n")).toEqual(
    TWINS.split("\n").map((line, n) => (numbers.includes(n + 1) ? "NEW" : line)),
  );
});

test.each([
  ["*** Update File: a.txt\n@@\n-    x = 1\n+NEW", "both at line 3 and at line 6"],
  ["*** Update File: a.txt\n@@ def f():\n-    x = 1\n+NEW", "both at line 3 and at line 10"],
  ["*** Update File: a.txt\n@@ class C:\n-    y = 1\n+NEW", 'no line reads "class C:"'],
  ["*** Update File: a.txt\n@@\n-    z = 1\n+NEW", 'no line reads "    z = 1"'],
  ["*** Update File: a.txt\n@@\n-class B:\n@@\n-class A:", "order of the file"],
  ["*** Update File: a.txt\n*** Move to: b.txt", "which exists"],
  ["*** Add File: b.txt\n+new", "have not read it"],
  ["*** Add File: first.txt\n+again", "are one file"],
  ["*** Delete File: no.txt", "does not exist"],
  ["*** Add File: c.txt\nbare", "with +"],
])("%j changes nothing", async (body, advice) => {
  using box = new Toolbox({ "a.txt": TWINS, "b.txt": "b\n" });
  expect((await box.script(patch("*** Add File: first.txt\n+1", body))).text).toContain(advice);
  expect([fs.readdirSync(box.cwd).sort(), box.text("a.txt"), box.text("b.txt")]).toEqual([
    ["a.txt", "b.txt"],
    TWINS,
    "b\n",
  ]);
});

test("a file is deleted or replaced only as it was last seen", async () => {
  using box = new Toolbox({ "a.txt": "a\n" });
  await box.read("a.txt");
  box.put("a.txt", "theirs\n");
  expect((await box.script(patch("*** Delete File: a.txt"))).text).toContain("has changed");
  await box.read("a.txt");
  await box.script(patch("*** Delete File: a.txt", "*** Add File: a.txt\n+mine"));
  expect(box.text("a.txt")).toBe("mine\n");
});

test("the hunks of any diff give its new text, or are refused as ambiguous", () => {
  const lines = fc.array(fc.constantFrom("a", "b", "c", "d", "e", "", "  f"), { minLength: 1, maxLength: 14 });
  fc.assert(
    fc.property(lines, lines, fc.integer({ min: 1, max: 3 }), (old, fresh, context) => {
      const { hunks } = structuredPatch("", "", `${old.join("\n")}\n`, `${fresh.join("\n")}\n`, "", "", { context });
      const [parsed] = parsePatch(patch("*** Update File: f", ...hunks.flatMap((hunk) => ["@@", ...hunk.lines])));
      try {
        return parsed?.kind === "update" && Bun.deepEquals(spliceLines(old, placeHunks(parsed.hunks, old, "f")), fresh);
      } catch (error) {
        return String(error).includes("fits both");
      }
    }),
    { seed: 15, numRuns: 3_000 },
  );
});

test("a GPT model is offered apply_patch, any model may call it, and it is edit to guards and --exclude-tools", async () => {
  using w = new Workspace();
  const models = [{ id: "scripted-1" }, { id: "openai/gpt-5.5" }];
  w.config("models.json", {
    providers: { scripted: { baseUrl: `${w.model.url}/v1`, api: "openai-completions", apiKey: "k", models } },
  });
  install(
    w,
    "guard",
    'pi.on("tool_call", ({ toolName, input }) => ({ block: toolName === "edit" && input.path === ".env" }));',
  );
  const input = patch("*** Add File: a.txt\n+a");
  const move = patch("*** Update File: a.txt\n*** Move to: .env");
  await w.run(["--exclude-tools", "edit", "-p", "go"], [call("apply_patch", { input })]);
  expect(fs.readdirSync(w.project)).toEqual([]);
  await w.run(["-p", "go"], [call("apply_patch", { input }), call("apply_patch", { input: move })]);
  expect(fs.readdirSync(w.project)).toEqual(["a.txt"]);
  const offered = () => w.model.last.tools.filter((name) => /edit|patch/.test(name));
  expect(offered()).toEqual(["edit"]);
  await w.run(["--model", "scripted/openai/gpt-5.5", "-p", "go"]);
  expect(offered()).toEqual(["apply_patch"]);
  expect(w.model.last.raw).toContain("*** Begin Patch");
});
