// Each wire, with the SDK that it loads, inside the compiled binary.

import { expect, test } from "bun:test";
import { Workspace } from "../support/workspace.ts";
import { TARGETS, targetNamed } from "./fakes/targets.ts";
import { FakeVendor, KEY } from "./fakes/vendor.ts";

test("one session moves through every wire, with thinking and a tool call on each", async () => {
  using w = new Workspace();
  Object.assign(w.env, { AWS_EC2_METADATA_DISABLED: "true", METADATA_SERVER_DETECTION: "none" });
  w.write("note.txt", "the note");
  const tokens = { type: "oauth", access: KEY, refresh: "r", expires: Date.now() + 3_600_000, accountId: "account-1" };
  w.config("auth.json", { "openai-codex": tokens });

  const targets = TARGETS.filter((target) => target !== targetNamed("Codex") && target !== targetNamed("Vertex"));
  for (const [turn, { provider, id, dialect }] of targets.entries()) {
    const vendor = new FakeVendor(dialect);
    w.onDispose(() => vendor.stop());
    w.config("models.json", {
      providers: { [provider]: { baseUrl: vendor.url, apiKey: KEY, models: [{ id, reasoning: true }] } },
    });
    vendor.replies = [
      { thinking: `Thought ${turn}.`, calls: [{ name: "read", json: '{"path":"note.txt"}' }] },
      { text: provider },
    ];

    const outcome = await w.run([...(turn > 0 ? ["-c"] : []), "--model", `${provider}/${id}:high`, "-p", "read it"]);
    expect(vendor.rejections).toEqual([]);
    expect(outcome).toMatchObject({ code: 0, stdout: `${provider}\n`, stderr: "" });
    expect(vendor.last.seen?.thinking).toEqual([`Thought ${turn}.`]);
    expect(vendor.last.seen?.results).toEqual(Array(turn + 1).fill(expect.stringContaining("the note")));
  }
}, 60_000);

test("a quota that resets in hours fails at once in print mode, with that reason", async () => {
  using w = new Workspace();
  const error = { status: 429, message: "Usage limit hit", headers: { "retry-after": "14400" } };
  expect(await w.run(["-p", "go"], [{ error }])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("try again in 4 hours"),
  });
  expect(w.model.requests).toHaveLength(1);
});

test.each(["openai-completions", "anthropic-messages"])(
  "a garbled %s stream is one line of ours, with no noise from the SDK",
  async (api) => {
    using w = new Workspace({ settings: { retry: { enabled: false } } });
    const server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      fetch: () => new Response("event: message_start\ndata: {broken\n\n"),
    });
    w.onDispose(() => server.stop(true));
    w.config("models.json", {
      providers: { scripted: { baseUrl: server.url.origin, api, apiKey: "k", models: [{ id: "scripted-1" }] } },
    });
    expect(await w.run(["-p", "go"])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^.*The request to .*\n$/),
    });
  },
);
