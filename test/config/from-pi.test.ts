import { expect, test } from "bun:test";
import { cpSync, readdirSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { TestTerminal } from "../support/terminal.ts";
import { Workspace } from "../support/workspace.ts";

/** A home in which only pi has been used. */
function homeOfPi() {
  const w = new Workspace({ settings: { lastChangelogVersion: "1.11.0" } });
  w.config("auth.json", { "openai-codex": { type: "oauth", access: "access", refresh: "refresh", expires: 4e12 } });
  w.config("keybindings.json", { "app.exit": "ctrl+q" });
  w.config("trust.json", { [w.project]: true });
  w.config("AGENTS.md", "Answer in verse.");
  w.config("prompts/fix.md", "Fix $1");
  renameSync(join(w.home, ".atomic"), join(w.home, ".pi"));
  delete w.env.PI_CODING_AGENT_DIR;
  return w;
}

const copyFromPi = (w, name) => cpSync(join(w.home, ".pi/agent", name), join(w.agentDir, name));
const changeTimes = (folder) =>
  readdirSync(folder, { recursive: true }).map((path) => [path, statSync(join(folder, path)).ctimeMs]);

test.each([[["-p", "go"]], [["--model", "scripted/scripted-1", "-p", "go"]], [["--list-models"]]])(
  "%j says once where pi's models.json belongs",
  async (args) => {
    using w = homeOfPi();
    const { stderr } = await w.run(args);
    expect(stderr.split("~/.pi/agent/models.json is not read. Copy it to ~/.atomic/agent/models.json")).toHaveLength(2);
  },
);

test("a login of pi's is explained when it is missed, and otherwise all works in silence", async () => {
  using w = homeOfPi();
  copyFromPi(w, "models.json");
  expect((await w.run(["--provider", "openai-codex", "-p", "go"])).stderr).toContain("pi's logins (openai-codex)");
  expect(await w.run(["-p", "/fix it"])).toMatchObject({ code: 0, stderr: "" });
  expect(w.model.last).toMatchObject({ system: expect.stringContaining("in verse"), messages: [{ text: "Fix it" }] });
});

test("the first launch and doctor name all that stayed with pi, and nothing of pi's is written", async () => {
  using w = homeOfPi();
  const before = changeTimes(join(w.home, ".pi"));
  copyFromPi(w, "models.json");
  const advice = /pi's logins.*keybindings\.json is not read.*trust\.json is not read/s;
  await new TestTerminal(w).shows(advice);
  expect((await w.run(["doctor"])).stdout).toMatch(advice);
  expect(changeTimes(join(w.home, ".pi"))).toEqual(before);
});
