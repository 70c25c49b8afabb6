// Needs bubblewrap on PATH, and a kernel that allows user namespaces.

import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { example } from "../extensions/support.ts";
import { call, Workspace } from "../support/workspace.ts";

test("the sandbox lets a command change the project, and nothing else", async () => {
  using w = new Workspace();
  w.env.OUTER_VARIABLE = "leaked";
  const outside = w.write("../outside.txt", "private");
  const hook = w.write(".git/hooks/pre-commit", "kept");
  w.write("startup.sh", `echo changed > ${outside}`);
  const command = `echo "it's $GIVEN$OUTER_VARIABLE" > made; cat ${outside}; echo changed > ${hook}; echo > /dev/tcp/127.0.0.1/${new URL(w.model.url).port} && touch online`;
  await w.run(
    ["-e", example("sandbox.ts"), "-p", "go"],
    [call("bash", { command, env: { GIVEN: "inside", BASH_ENV: `${w.project}/startup.sh` } })],
  );
  expect([w.text("made"), w.text(outside), w.text(hook)]).toEqual(["it's inside\n", "private", "kept"]);
  expect([w.model.last.result.includes("private"), existsSync(`${w.project}/online`)]).toEqual([false, false]);
});
