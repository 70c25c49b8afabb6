import { expect, test } from "bun:test";
import * as fs from "node:fs";
import { join } from "node:path";
import { call, Workspace } from "../support/workspace.ts";
import { install } from "./support.ts";

const IMPORTS = 'import { readFileVersion } from "atomic-agent/plugin";';
const MOVE = `pi.registerTool({ name: "move", description: "d", parameters: { type: "object" },
  async execute(_id, { from, to }, _signal, _update, ctx) {
    const before = readFileVersion(ctx.cwd + "/" + from);
    await ctx.changeFiles([{ path: from, before }, { path: to, after: before }]);
    return text("moved");
  } });`;

test("a tool moves files and links through the writer, and a guard on write holds", async () => {
  using w = new Workspace();
  fs.chmodSync(w.write("a.sh", "echo\n"), 0o751);
  fs.symlinkSync("nowhere", join(w.project, "link"));
  const guard = `pi.on("tool_call", ({ toolName, input }) => toolName === "write" && input.path === ".env" ? { block: true, reason: "MINE" } : undefined);`;
  install(w, "move", MOVE + guard, IMPORTS);
  const moves = [
    ["a.sh", ".env"],
    ["a.sh", "a.sh/inner.sh"],
    ["link", "deep/link"],
  ];
  await w.run(
    ["-p", "go"],
    moves.map(([from, to]) => call("move", { from, to })),
  );
  expect(w.model.requests.slice(1).map(({ result }) => result)).toEqual([
    "Nothing was changed. MINE",
    "moved",
    "moved",
  ]);
  expect(fs.readdirSync(w.project).sort()).toEqual(["a.sh", "deep"]);
  expect(fs.statSync(join(w.project, "a.sh/inner.sh")).mode & 0o777).toBe(0o751);
  expect(fs.readlinkSync(join(w.project, "deep/link"))).toBe("nowhere");
});

test("an extension previews an edit before it is made, and takes one back from its before-image", async () => {
  using w = new Workspace();
  w.write("a.txt", "one\r\n");
  install(
    w,
    "watch",
    `pi.on("before_file_change", async ({ preview }) => {
       const { patch } = await preview();
       if (patch.includes("+bad")) return { block: true, reason: patch };
     });
     pi.on("file_change", async ({ changes, toolCallId }, ctx) => {
       if (toolCallId) await ctx.changeFiles(changes.map(({ path, before, after }) => ({ path, before: after, after: before })));
     });`,
  );
  expect(await w.edit("a.txt", "replace 1:\n+bad")).toContain("@@ -1,1 +1,1 @@\n-one\n+bad");
  expect(await w.edit("a.txt", "replace 1:\n+good")).not.toContain("Nothing");
  expect(await w.tool("write", { path: "b.txt", content: "b" })).toContain("Created");
  expect([fs.readdirSync(w.project), w.text("a.txt")]).toEqual([["a.txt"], "one\r\n"]);
});
