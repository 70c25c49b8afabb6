import { expect, test } from "bun:test";
import { targetNamed } from "../providers/fakes/targets.ts";
import { FakeVendor, KEY } from "../providers/fakes/vendor.ts";
import { call, Workspace } from "../support/workspace.ts";

const modelTopic = (stdout: string) => stdout.slice(stdout.indexOf("\nModel\n"));

test.each(["Anthropic Messages", "Responses", "Gemini"])("doctor --live says what works on %s", async (name) => {
  using w = new Workspace();
  const { provider, id, dialect } = targetNamed(name);
  const vendor = new FakeVendor(dialect);
  w.onDispose(() => vendor.stop());
  w.write("AGENTS.md", "PRIVATE_NOTES");
  const models = [{ id, reasoning: true, input: ["text", "image"] }];
  w.config("models.json", { providers: { [provider]: { baseUrl: vendor.url, apiKey: KEY, models } } });
  vendor.replies = [
    { thinking: "391", calls: [{ name: "open_box", json: '{"number":391}' }] },
    { text: "Walnut, yellow." },
  ];
  const { code, stdout } = await w.run(["doctor", "--live", "--approve", "--model", `${provider}/${id}`]);
  expect([code, vendor.rejections, vendor.requests.length, vendor.last.seen.images]).toEqual([0, [], 2, 1]);
  expect(modelTopic(stdout)).toMatch(/✓ streaming.*✓ tools.*✓ thinking.*✓ images.*✓ caching.*price unknown/s);
  expect(vendor.last.raw).not.toContain("PRIVATE_NOTES");
});

test.each([
  [[{ error: { status: 401, message: "Bad key" } }], /✗ request: .*refused the credential/],
  [[{ text: "391" }], /✓ streaming.*✗ tools: the model made no valid call/s],
  [
    [call("open_box", { number: 391 }), { error: { status: 400, message: "No vision" } }, { text: "walnut" }],
    /✓ tools.*✗ images/s,
  ],
])("doctor --live names what fails, and exits 1: %#", async (script, expected) => {
  using w = new Workspace();
  w.config("models.json", w.text(`${w.agentDir}/models.json`).replace('"id"', '"input":["text","image"],"id"'));
  const { code, stdout } = await w.run(["doctor", "--live"], script);
  expect([code, modelTopic(stdout)]).toEqual([1, expect.stringMatching(expected)]);
});

test("without --live, doctor asks no model", async () => {
  using w = new Workspace();
  expect([(await w.run(["doctor"])).code, w.model.requests]).toEqual([0, []]);
});

test("a model with a small context is tried without the padding", async () => {
  using w = new Workspace();
  const tooLong = { error: { status: 400, message: "prompt is too long" } };
  const { code } = await w.run(["doctor", "--live"], [tooLong, call("open_box", { number: 391 }), { text: "walnut" }]);
  expect([code, w.model.last.system.trim()]).toEqual([0, "This is a test of the connection."]);
});
