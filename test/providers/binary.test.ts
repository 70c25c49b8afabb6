// Each wire, with the SDK that it loads, inside the compiled binary.

import { expect, test } from "bun:test";
import { Rpc } from "../support/rpc.ts";
import { until, Workspace } from "../support/workspace.ts";
import { bedrock } from "./fakes/bedrock.ts";
import { vertexProject } from "./fakes/google.ts";
import { OAuthServer } from "./fakes/oauth-server.ts";
import { TARGETS } from "./fakes/targets.ts";
import { FakeVendor, KEY } from "./fakes/vendor.ts";

const NO_CLOUD_METADATA = { AWS_EC2_METADATA_DISABLED: "true", METADATA_SERVER_DETECTION: "none" };

test("one session moves through every wire, with thinking and a tool call on each", async () => {
  using w = new Workspace();
  Object.assign(w.env, NO_CLOUD_METADATA);
  w.write("note.txt", "the note");
  const tokens = { type: "oauth", access: KEY, refresh: "r", expires: Date.now() + 3_600_000, accountId: "account-1" };
  w.config("auth.json", { "openai-codex": tokens });

  const targets = TARGETS.filter(({ name }) => !["Codex", "Vertex", "ChatGPT plan", "Claude on Azure"].includes(name));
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

test("Vertex uses application default credentials, with their project and location", async () => {
  using w = new Workspace();
  const vendor = new FakeVendor(vertexProject);
  const issuer = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: () => Response.json({ access_token: KEY, token_type: "Bearer", expires_in: 3_600 }),
  });
  w.onDispose(() => void [vendor.stop(), issuer.stop(true)]);
  const credentials = w.config("adc.json", {
    type: "external_account",
    audience: "//iam.googleapis.com/locations/global/workforcePools/p/providers/q",
    subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
    token_url: issuer.url.href,
    credential_source: { file: w.config("subject", "subject-token") },
  });
  const place = { GOOGLE_CLOUD_PROJECT: "project-1", GOOGLE_CLOUD_LOCATION: "europe-west4" };
  Object.assign(w.env, NO_CLOUD_METADATA, place, { GOOGLE_APPLICATION_CREDENTIALS: credentials });
  w.config("models.json", { providers: { "google-vertex": { baseUrl: vendor.url } } });
  expect(await w.run(["--provider", "google-vertex", "-p", "go"])).toMatchObject({
    code: 0,
    stdout: "done\n",
    stderr: "",
  });
});

test("Bedrock signs with the credentials and region of an AWS profile", async () => {
  using w = new Workspace();
  const vendor = new FakeVendor(bedrock);
  w.onDispose(() => vendor.stop());
  const profile = w.config(
    "aws",
    `[profile work]\nregion = ap-south-1\naws_access_key_id = AKIATEST\naws_secret_access_key = ${KEY}\n`,
  );
  Object.assign(w.env, NO_CLOUD_METADATA, { AWS_PROFILE: "work", AWS_CONFIG_FILE: profile });
  w.config("models.json", { providers: { "amazon-bedrock": { baseUrl: vendor.url } } });
  expect(await w.run(["--provider", "amazon-bedrock", "-p", "go"])).toMatchObject({
    code: 0,
    stdout: "done\n",
    stderr: "",
  });
  expect(vendor.last.headers.get("authorization")).toContain("/ap-south-1/bedrock/");
});

test("an RPC client logs in by pasting the address that its browser ended on", async () => {
  using w = new Workspace();
  using server = new OAuthServer();
  w.config("models.json", { providers: { openai: { baseUrl: server.url, oauthUrl: server.url, oauthPort: 0 } } });
  const rpc = new Rpc(w);
  const login = rpc.send("login_provider", { provider: "openai" });
  const request = (method: string) => until(method, () => rpc.records.find((record) => record.method === method));
  const consent = await fetch((await request("notify")).message.split("\n").at(-1), { redirect: "manual" });
  rpc.write(
    JSON.stringify({
      type: "extension_ui_response",
      id: (await request("input")).id,
      value: consent.headers.get("location"),
    }),
  );
  expect(await login).toMatchObject({ success: true, data: { cancelled: false } });
  expect((await rpc.send("get_available_models")).data.models[0].provider).toBe("openai");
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
