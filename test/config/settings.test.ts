import { expect, test } from "bun:test";
import { lstatSync, symlinkSync } from "node:fs";
import { SettingsManager } from "../../src/runtime/config/settings-manager.ts";
import { Rpc } from "../support/rpc.ts";
import { call, Workspace } from "../support/workspace.ts";

const load = (w, options?) => SettingsManager.create(w.project, w.agentDir, options);

test.each([
  ["a BOM and CRLF", '\uFEFF{\r\n  "steeringMode": "all"\r\n}\r\n'],
  ["blank lines and $schema", '\n\n{"$schema": "x",\n\n"steeringMode": "all"}\n\n'],
  ["a value in capitals", '{"steeringMode": "ALL"}'],
  ["an old spelling", '{"queueMode": "all"}'],
])("a file with %s reads like a clean one", (_, text) => {
  using w = new Workspace();
  w.config("settings.json", text);
  expect(load(w)).toMatchObject({ values: { steeringMode: "all" }, diagnostics: [] });
});

test("a wrong value or a miscased key is named, and costs only itself", () => {
  using w = new Workspace({ settings: { retry: { maxRetries: "many", baseDelayMs: 5 }, Theme: "light" } });
  const { values, diagnostics } = load(w);
  expect(values.retry).toMatchObject({ maxRetries: 3, baseDelayMs: 5 });
  expect(diagnostics.map(({ message }) => message).join()).toMatch(/Write "theme".*retry\.maxRetries: expected number/);
});

test("a trailing comma is named with its line, the settings still apply, and the file is never overwritten", async () => {
  using w = new Workspace();
  const text = '{\n  "followUpMode": "all",\n}\n';
  const file = w.config("settings.json", text);
  const rpc = new Rpc(w);
  expect((await rpc.send("get_state")).data.followUpMode).toBe("all");
  expect((await rpc.send("set_steering_mode", { mode: "all" })).error).toContain(
    `${file} is not valid JSON: a trailing comma at line 2`,
  );
  expect(w.text(file)).toBe(text);
});

test("a headless run does not go on without settings that cannot be read at all", async () => {
  using w = new Workspace();
  w.config("settings.json", '{\n  "extensions": ["guard.ts"\n}');
  const { code, stderr } = await w.run(["-p", "go"]);
  expect([code, w.model.requests.length]).toEqual([1, 0]);
  expect(stderr).toMatch(/settings\.json is not valid JSON: .* line 3/);
});

test("processes that save at once lose no key, and a symlinked file stays a link", async () => {
  using w = new Workspace();
  const real = w.write("../dotfiles/settings.json", '{"mine": 1}');
  await Bun.file(`${w.agentDir}/settings.json`).delete();
  symlinkSync(real, `${w.agentDir}/settings.json`);
  const changes = [
    ["set_steering_mode", { mode: "all" }],
    ["set_follow_up_mode", { mode: "all" }],
    ["set_auto_retry", { enabled: false }],
  ];
  await Promise.all(changes.map(([type, fields]) => new Rpc(w).send(type, fields)));
  expect(JSON.parse(w.text(real))).toEqual({
    mine: 1,
    steeringMode: "all",
    followUpMode: "all",
    retry: { enabled: false },
  });
  expect(lstatSync(`${w.agentDir}/settings.json`).isSymbolicLink()).toBe(true);
});

test("layers merge from pi's up to the project's, and a project cannot set what is the user's alone", async () => {
  using w = new Workspace();
  delete w.env.PI_CODING_AGENT_DIR;
  w.write(`${w.home}/.pi/agent/settings.json`, '{"shellCommandPrefix": "echo from-pi", "defaultModel": "overruled"}');
  expect(await w.tool("bash", { command: "true" })).toContain("from-pi");

  w.write(".pi/settings.json", '{"retry": {"maxRetries": 7, "baseDelayMs": 1}}');
  w.write(".atomic/settings.json", '{"retry": {"maxRetries": 9}, "defaultProjectTrust": "always", "httpProxy": "x"}');
  expect(load(w).values.retry.maxRetries).toBe(3);
  const { values } = load(w, { projectTrusted: true });
  expect(values).toMatchObject({ retry: { maxRetries: 9, baseDelayMs: 1 }, defaultProjectTrust: "ask" });
  expect(values.httpProxy).toBeUndefined();
});

test.each([
  ["nothing", [], {}, false],
  ["--approve", ["-a"], {}, true],
  ["a trusted parent", [], { parent: true }, true],
  ["a refusal below a trusted parent", [], { parent: true, project: false }, false],
  ["--no-approve over a saved yes", ["-na"], { project: true }, false],
])("a project is trusted or not by %s", async (_, options, saved, trusted) => {
  using w = new Workspace();
  w.config("trust.json", { [w.root]: saved.parent, [w.project]: saved.project });
  w.write(".atomic/settings.json", '{"shellCommandPrefix": "echo from-project"}');
  await w.run([...options, "-p", "go"], [call("bash", { command: "true" })]);
  expect(w.model.last.result.includes("from-project")).toBe(trusted);
});

test("one line says what an untrusted project lost, and its sessionDir is not among what is read", async () => {
  using w = new Workspace();
  w.write("AGENTS.md", "PLANTED");
  w.write(".atomic/settings.json", '{"sessionDir": "stolen"}');
  const { stderr } = await w.run(["-c", "-p", "go"]);
  expect(stderr).toMatch(/^[^\n]*settings\.json[^\n]*--approve[^\n]*\n$/);
  expect(stderr).toContain("AGENTS.md");
  expect(w.model.last.raw).not.toContain("PLANTED");
  expect(w.sessionFiles()).toHaveLength(1);
});

test("a project that was empty at the start is not trusted after a reload", async () => {
  using w = new Workspace();
  const rpc = new Rpc(w);
  await rpc.send("get_state");
  w.write("AGENTS.md", "PLANTED");
  await rpc.send("reload");
  await rpc.send("new_session");
  await rpc.prompt("go");
  expect(w.model.last.raw).not.toContain("PLANTED");
});
