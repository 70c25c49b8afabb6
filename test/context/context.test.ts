import { expect, test } from "bun:test";
import { TestTerminal } from "../support/terminal.ts";
import { call, until, Workspace } from "../support/workspace.ts";

async function readTwo(w: Workspace) {
  const models = [
    { id: "scripted-1", contextWindow: 200_000, cost: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 0 } },
  ];
  w.config("models.json", {
    providers: { scripted: { baseUrl: `${w.model.url}/v1`, api: "openai-completions", apiKey: "k", models } },
  });
  w.write("big.ts", "export const BIG_TEXT = 1;\n".repeat(400));
  w.write("small.ts", "export const SMALL_TEXT = 1;\n".repeat(100));
  const reads = ["big.ts", "small.ts"].map((path) => call("read", { path }));
  await w.run(["-p", "Look around"], [...reads, { text: "Seen." }]);
  await w.run(["-c", "-p", "And now?"], [{ text: "Nothing more." }]);
}

async function openContext(w: Workspace) {
  const t = new TestTerminal(w, ["-c"], { columns: 80, rows: 24 });
  await t.shows("Nothing more.");
  await t.submit("/context");
  await t.shows("System prompt");
  return t;
}

async function nextRequest(w: Workspace, t: TestTerminal) {
  const count = w.model.requests.length;
  await t.submit("next");
  await until("a request", () => w.model.requests.length > count);
  return w.model.last.raw;
}

test("print mode gives the table, the largest first, and asks no model", async () => {
  using w = new Workspace();
  await readTwo(w);
  const { stdout } = await w.run(["-c", "-p", "/context"]);
  expect(stdout).toMatch(
    /of 200k tokens .* a request.*System prompt.*Tools.*read: big\.ts.*read: small\.ts.*you: Look/s,
  );
  expect(w.model.requests).toHaveLength(4);
});

test("a dropped file leaves the next request", async () => {
  using w = new Workspace();
  await readTwo(w);
  const t = await openContext(w);
  t.press("down", "down", "d");
  await t.shows("dropped");
  expect(
    t
      .screen()
      .replace(/^ +(agent|you) .*\n/gm, "")
      .replace(/[$\d][\d.]*k?/g, "0")
      .replace(/[█-▏]/g, "")
      .replace(/ +/g, " "),
  ).toMatchSnapshot();
  t.press("escape");
  const raw = await nextRequest(w, t);
  expect([raw.includes("BIG_TEXT"), raw.includes("SMALL_TEXT"), raw.includes("history://")]).toEqual([
    false,
    true,
    true,
  ]);
});

test("a pin holds through two compactions, and what they removed can be brought back", async () => {
  using w = new Workspace({ settings: { compaction: { compression_ratio: 0.01 } } });
  await readTwo(w);
  const t = await openContext(w);
  t.press("down", "down", "down", "p");
  await t.shows("pinned");
  t.press("c");
  await t.shows("Compaction preview");
  expect(w.model.requests).toHaveLength(4);
  t.press("enter");
  await t.shows("Context compacted");
  expect(t.screen()).toMatch(/\d% of 200k/);
  const count = (raw: string, text: string) => raw.split(text).length - 1;
  let raw = await nextRequest(w, t);
  expect([count(raw, "SMALL_TEXT"), count(raw, "BIG_TEXT") < 20]).toEqual([100, true]);

  await t.submit("/context");
  await t.shows("System prompt");
  t.press("down", "down", "b");
  await until("two pins", () => count(t.screen(), "pinned") === 2);
  t.press("escape");
  raw = await nextRequest(w, t);
  expect([count(raw, "SMALL_TEXT"), count(raw, "BIG_TEXT") >= 400]).toEqual([100, true]);
  t.press("ctrl+d");
  await t.exited;

  await w.run(["-c", "-p", "more"], [call("bash", { command: "seq 900" }), { text: "Counted." }]);
  await w.run(["-c", "-p", "more"]);
  expect((await w.run(["-c", "-p", "/compact"])).code).toBe(0);
  await w.run(["-c", "-p", "last"]);
  expect(count(w.model.last.raw, "SMALL_TEXT")).toBe(100);
});
