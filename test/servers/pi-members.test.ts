// Needs pi on PATH.

import { expect, test } from "bun:test";
import { join } from "node:path";
import { Rpc } from "../support/rpc.ts";
import { AGENT, call, until, Workspace } from "../support/workspace.ts";

/** Fields that pi's type declarations mark private. */
const PRIVATE = `byId customSessionDir cwd fileEntries flushed labelTimestampsById labelsById leafId persist sessionDir
  sessionFile sessionId sessionNameCache`.split(/\s+/);
/** pi's events hold these as undefined, where ours leave them out. */
const OPTIONAL = ["tool_result.details", "tool_result.usage"];

async function membersIn(agent: string[]): Promise<Record<string, string[]>> {
  using w = new Workspace({ agent, settings: { compaction: { keepRecentTokens: 100 } } });
  w.env.MEMBERS = w.write("members.json", "{}");
  w.model.play([call("probe", {}), { text: "first" }, call("probe", {})]);
  const rpc = new Rpc(w, ["-e", join(import.meta.dir, "../fixtures/extensions/members.ts")]);
  await rpc.prompt("one");
  await rpc.prompt("two");
  await rpc.send("compact");
  await rpc.send("prompt", { message: "/members" });
  await until("the last report", () => /getExtensions\(\) entry.*\}$/.test(w.text("members.json")));
  return JSON.parse(w.text("members.json"));
}

test("what pi hands to an extension, we hand too, or the docs list it as not offered", async () => {
  const [ours, theirs] = await Promise.all([membersIn(AGENT), membersIn(["pi"])]);
  const page = await Bun.file(join(import.meta.dir, "../../docs/pi-compatibility.md")).text();
  const listed = new Set(page.split("## Not offered")[1].split(/\W+/));
  const missing = Object.entries(theirs).flatMap(([object, members]) =>
    members
      .filter((name) => !ours[object]?.includes(name) && !listed.has(name))
      .filter((name) => object !== "sessionManager" || !PRIVATE.includes(name))
      .map((name) => `${object}.${name}`),
  );
  expect(Object.keys(theirs)).toEqual(expect.arrayContaining(["modelRegistry", "preparation", "tool ctx"]));
  expect(missing.filter((name) => !OPTIONAL.includes(name))).toEqual([]);
});
