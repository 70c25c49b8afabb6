import { expect, test } from "bun:test";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { Workspace } from "../support/workspace.ts";
import { example, install } from "./support.ts";

const TSC = join(import.meta.dir, "../../node_modules/typescript/bin/tsc");

test("the binary alone gives types that pass the examples, catch a mistake, and change nothing at run time", async () => {
  using w = new Workspace();
  cpSync(example(""), join(w.agentDir, "examples"), { recursive: true });
  w.config(
    "wrong.ts",
    `import type { ExtensionAPI } from "atomic-agent/plugin";
     export default (pi: ExtensionAPI) => pi.on("turn_start", (event) => void event.absent);`,
  );
  expect((await w.run(["types"])).code).toBe(0);
  const complaints = await Bun.$`${process.execPath} ${TSC}`.cwd(w.agentDir).nothrow().text();
  expect(complaints.trim().split("\n")).toEqual([expect.stringMatching(/^wrong\.ts.*'absent' does not exist/)]);

  install(w, "zod", "console.error(z.string().parse('loaded'));", 'import * as z from "zod";');
  expect((await w.run(["-p", "go"])).stderr).toBe("loaded\n");
});

test("a tsconfig.json that is there already is left alone", async () => {
  using w = new Workspace();
  w.write("tsconfig.json", "{}");
  expect((await w.run(["types", "."])).stdout).toContain('needs "extends"');
  expect(w.text("tsconfig.json")).toBe("{}");
});
