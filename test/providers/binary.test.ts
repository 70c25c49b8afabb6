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

test("update --models downloads the catalogue, and says when it cannot", async () => {
  using w = new Workspace();
  const fresh = {
    id: "fresh",
    name: "Fresh",
    tool_call: true,
    modalities: { input: ["text"], output: ["text"] },
    limit: { context: 9, output: 9 },
  };
  const catalogue = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: () => Response.json({ groq: { models: { fresh } } }),
  });
  w.onDispose(() => catalogue.stop(true));
  Object.assign(w.env, { ATOMIC_OFFLINE: "0", GROQ_API_KEY: "k" });
  expect(await w.run(["update", "--models"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("answered 404"),
  });

  w.env.ATOMIC_CATALOG_URL = catalogue.url.href;
  expect(await w.run(["update", "--models"])).toMatchObject({ code: 0, stdout: "The model lists were updated.\n" });
  expect((await w.run(["--list-models", "groq"])).stdout).toMatch(/\ngroq +fresh /);
});
