import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { VERSION } from "../../src/platform/product.ts";
import { Workspace } from "../support/workspace.ts";
import { addModels, converse, dialog, editorHolds, launch, open, savedSettings } from "./drive.ts";

test("/model and /thinking save their choice, and cycling does not", async () => {
  using w = new Workspace();
  addModels(w);
  const t = await open(w);
  t.press("ctrl+l");
  expect(await dialog(t, "Model")).toMatchSnapshot();
  t.type("deep");
  t.press("enter");
  await t.shows("deep-thinker · medium");
  t.press("ctrl+x", "t");
  expect(await dialog(t, "Thinking level")).toMatchSnapshot();
  t.press("down", "enter");
  await t.shows("Thinking is high");
  t.press("shift+tab");
  await t.shows("deep-thinker · thinking off");
  t.press("ctrl+p");
  await t.shows(/quick-mini$/m);
  expect(savedSettings(w)).toMatchObject({ defaultModel: "deep-thinker", defaultThinkingLevel: "high" });

  await t.submit("/model Deep-Thinker:low");
  await t.shows("deep-thinker · low");
  await t.submit("/thinking zzz");
  await t.shows('has no level "zzz"');
});

test("/scoped-models sets the models to cycle through, and their order", async () => {
  using w = new Workspace();
  addModels(w);
  const t = await open(w);
  await t.submit("/scoped-models");
  t.press("enter", "up", "enter", "alt+up");
  expect(await dialog(t, "Models to cycle through", "2 of 3")).toMatchSnapshot();
  t.press("ctrl+s");
  await t.shows("Saved the models");
  expect(savedSettings(w).enabledModels).toEqual(["scripted/quick-mini", "scripted/scripted-1"]);
  t.press("ctrl+p");
  await t.shows(/quick-mini$/m);
});

test("/settings saves and applies each change, and never overwrites a broken file", async () => {
  using w = new Workspace({ settings: { theme: "dark", mine: 1 } });
  const t = await open(w);
  await t.submit("/settings");
  expect(await dialog(t, "Settings")).toMatchSnapshot();
  const colour = t.cellOf("Theme").getFgColor();
  t.press("right");
  await dialog(t, "Settings", " light\n");
  expect(t.cellOf("Theme").getFgColor()).not.toBe(colour);
  t.type("auto comp");
  t.press("enter");
  await t.shows(/Automatic compaction +off/);
  expect(savedSettings(w)).toMatchObject({ theme: "light", compaction: { enabled: false }, mine: 1 });

  const file = w.config("settings.json", '{"mine": 1,}');
  t.press("enter");
  await t.shows("trailing");
  t.press("escape");
  await t.submit("/model scripted-1");
  await t.shows("Using scripted/scripted-1, for this session only.");
  expect(w.text(file)).toBe('{"mine": 1,}');
});

test("the trust prompt lists what would load, ignores keys typed ahead, and /trust changes the answer", async () => {
  using w = new Workspace();
  w.write("AGENTS.md", "PROJECT-RULES");
  w.write(".atomic/extensions/mark.ts", 'export default () => Bun.write("ran", "");');
  const t = launch(w);
  t.type("\x1b[13uahead");
  expect(await dialog(t, "Trust this project?")).toMatchSnapshot();
  t.press("escape");
  await editorHolds(t, "ahead");
  await converse(t, "!", "done");
  expect([existsSync(join(w.project, "ran")), w.model.last.system.includes("PROJECT-RULES")]).toEqual([false, false]);

  await t.submit("/trust");
  await dialog(t, "Trust this project?", "is not trusted now");
  t.press("enter");
  await t.shows("is trusted from now on");
  expect(existsSync(join(w.project, "ran"))).toBe(true);
  expect(JSON.parse(w.text(join(w.agentDir, "trust.json")))).toEqual({ [w.project]: true });
});

test("every dialog survives a tiny window", async () => {
  using w = new Workspace();
  addModels(w);
  const t = await open(w);
  await converse(t, "漢字 😀", "done");
  for (const [columns, rows] of [
    [3, 1],
    [14, 5],
  ] as const) {
    t.resize(columns, rows);
    for (const command of ["model", "settings", "tree", "resume", "scoped-models", "trust", "login", "fork"]) {
      const before = t.output.length;
      t.type(`/${command}\x1b[13u`);
      await t.until(`/${command} to be drawn`, () => t.output.length > before);
      t.press("down", "escape");
    }
  }
  t.resize(80, 24);
  t.type("alive");
  await editorHolds(t, "alive");
  expect(t.screen()).not.toContain("✗");
});

test("the first launch after an update shows what changed, and records the version", async () => {
  using w = new Workspace({ settings: { lastChangelogVersion: "0.0.1" } });
  const t = await open(w, [], { rows: 200 });
  await t.shows(new RegExp(`Updated to ${VERSION}\\.\\s+.*${VERSION}`));
  await t.until("the version to be saved", () => savedSettings(w).lastChangelogVersion === VERSION);
});
