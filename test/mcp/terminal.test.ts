import { expect, test } from "bun:test";
import { join } from "node:path";
import { dialog, open } from "../dock/drive.ts";
import { call, until, Workspace } from "../support/workspace.ts";
import { EVERYTHING, fake, withServers } from "./servers.ts";

test("/mcp names the server in a small window, and starts on its current exposure", async () => {
  using w = new Workspace();
  withServers(w, { tracker: fake({}, { exposure: "hidden" }) });
  const t = await open(w, [], { columns: 40, rows: 15 });
  await t.submit("/mcp");
  await dialog(t, "MCP servers");
  t.press("enter");
  await dialog(t, "tracker", "how tools are offered");
  t.press("down", "down", "enter");
  await dialog(t, "tracker", "› hidden");
  t.press("down", "enter");
  await t.shows("Saved in");
  expect(JSON.parse(w.text(join(w.agentDir, "mcp.json"))).mcpServers.tracker.exposure).toBe("direct");
});

test("a server's multiple choice stays on the row that was ticked", async () => {
  using w = new Workspace();
  withServers(w, { all: { command: process.execPath, args: [EVERYTHING, "stdio"], exposure: "direct" } });
  w.model.play([call("mcp__all__trigger_elicitation_request", {})]);
  const t = await open(w);
  await t.submit("go");
  await dialog(t, 'MCP server "all" asks');
  t.press("enter");
  await dialog(t, "all: String");
  t.type("Ada");
  const rows = () => /^ ─ all: .*$/m.exec(t.screen())?.[0];
  while (!t.screen().includes("Multiple Select")) {
    const before = rows();
    t.press("enter");
    await until("the next field", () => ![before, undefined].includes(rows()));
  }
  await t.shows("[ ] Piano");
  t.press("down", "down", "enter");
  await t.shows("› [x] Piano");
});
