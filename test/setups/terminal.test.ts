import { expect, test } from "bun:test";
import { join } from "node:path";
import { open } from "../dock/drive.ts";
import { call, Workspace } from "../support/workspace.ts";

test("the first run mentions what is not loaded, and an outside import and a hook both ask", async () => {
  const command = `echo '{"hookSpecificOutput":{"permissionDecision":"ask","permissionDecisionReason":"Sure?"}}'`;
  using w = new Workspace({ settings: { hooks: { PreToolUse: [{ hooks: [{ type: "command", command }] }] } } });
  w.write(join(w.home, ".claude/CLAUDE.md"), "Mine.");
  const outside = w.write(join(w.home, "team.md"), "TEAM_RULE");
  w.write("CLAUDE.md", "@~/team.md");
  w.model.play([call("bash", { command: "touch x" }), { text: "Finished." }]);
  const t = await open(w, ["--approve"], { env: { HOME: w.home } });
  await t.shows(/atomic\s+import\s+claude/);
  await t.submit("go");
  await t.shows("Send this file to the model?");
  t.type("y");
  await t.shows("Run bash?");
  t.press("enter");
  await t.shows("Finished.");
  expect(w.model.last.system).toContain("TEAM_RULE");
  expect(w.model.last.result).toContain("not approved");
  expect(JSON.parse(w.text(join(w.agentDir, "settings.json"))).allowedImports).toEqual([outside]);
});
