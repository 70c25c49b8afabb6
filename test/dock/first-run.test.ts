import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { Workspace } from "../support/workspace.ts";
import { dialog, editorHolds, fakeProgram, launch, open, savedSettings } from "./drive.ts";

function forgetModels(w: Workspace): void {
  for (const file of ["models.json", "settings.json"]) rmSync(join(w.agentDir, file));
}

/** A llama.cpp router with one model, and an environment in which every look-up goes to it and nowhere else. */
function serveRouter(w: Workspace): { env: Record<string, string>; status: { value: string } } {
  const status = { value: "unloaded", args: ["--ctx-size", "8192"] };
  const moveTo = (value: string) => () => Response.json(Object.assign(status, { value }));
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    routes: {
      "/models": () => Response.json({ data: [{ id: "tiny-coder", owned_by: "llamacpp", status }] }),
      "/models/load": moveTo("loaded"),
      "/models/unload": moveTo("unloaded"),
      "/props": Response.json({ default_generation_settings: { n_ctx: 8192 } }),
    },
    fetch: () => new Response(null, { status: 404 }),
  });
  w.onDispose(() => server.stop(true));
  const addresses = ["LLAMA_BASE_URL", "OLLAMA_HOST", "LMSTUDIO_BASE_URL", "ATOMIC_CATALOG_URL"];
  const env = Object.fromEntries(addresses.map((name) => [name, server.url.origin]));
  return { env: { ...env, ATOMIC_OFFLINE: "0", PI_OFFLINE: "0" }, status };
}

test("without credentials, a guide leads to a key that is never shown, and then sends the waiting prompt", async () => {
  using w = new Workspace();
  forgetModels(w);
  w.config("models.json", { providers: { groq: { baseUrl: `${w.model.url}/v1` } } });
  const t = launch(w, ["hello"]);
  expect(await dialog(t, "Welcome")).toMatchSnapshot();
  t.press("enter");
  t.type("groq");
  t.press("enter");
  await dialog(t, "Log in: Groq", "Your API key");
  t.paste("gsk_very_secret_value\n");
  expect(await dialog(t, "Log in: Groq", "•••")).toMatchSnapshot();
  t.press("enter");
  await t.shows("done");
  expect(t.output).not.toContain("very_secret");
  expect(JSON.parse(w.text(join(w.agentDir, "auth.json"))).groq.key).toBe("gsk_very_secret_value");
  expect(savedSettings(w).defaultProvider).toBe("groq");

  await t.submit("/logout groq");
  await t.shows("Logged out of Groq");
  await t.submit("keep my words");
  await t.shows("no credentials");
  await editorHolds(t, "keep my words");
});

test("the guide offers a local server, whose models /model loads and unloads", async () => {
  using w = new Workspace();
  forgetModels(w);
  const { env, status } = serveRouter(w);
  const t = launch(w, [], { env });
  await dialog(t, "Welcome", "› Use llama.cpp");
  t.press("enter");
  await t.shows("of 8.2k context");
  expect(savedSettings(w)).toMatchObject({ defaultProvider: "llama.cpp", defaultModel: "tiny-coder" });

  t.press("ctrl+l");
  await dialog(t, "Model", "Load or unload");
  t.press("down", "enter");
  await t.shows(/tiny-coder +not loaded/);
  t.press("enter");
  await t.shows(/tiny-coder +loaded/);
  expect(status.value).toBe("loaded");
  t.press("enter");
  await t.shows(/tiny-coder +not loaded/);
});

test("a login that cannot be offered says why, and offers the API key", async () => {
  using w = new Workspace();
  const t = await open(w);
  await t.submit("/login anthropic");
  expect(await dialog(t, "Log in to a provider")).toMatchSnapshot();
  t.type("claude");
  t.press("enter");
  await t.shows("Enter an API key instead?");
  t.press("y");
  await dialog(t, "Log in: Anthropic", "Your API key");
  t.press("escape");
  await editorHolds(t, "");
  expect(t.screen()).not.toContain("✗");
});

test("a browser login shows, opens and copies its address, and takes a pasted code", async () => {
  using w = new Workspace();
  const address = `${w.model.url}/authorize?state=${"s".repeat(330)}`;
  const oauth = `{
    name: "Corp SSO",
    async login({ onAuth, onPrompt }) {
      onAuth({ url: "${address}" });
      return { access: await onPrompt({ message: "Paste the code: ${"and so on ".repeat(9)}" }), refresh: "r", expires: Date.now() + 1e9 };
    },
    refreshToken: async (credentials) => credentials,
    getApiKey: ({ access }) => access,
  }`;
  const provider = `{ baseUrl: "${w.model.url}/v1", api: "openai-completions", models: [{ id: "corp-1" }], oauth: ${oauth} }`;
  w.config("extensions/corp.ts", `export default (pi) => pi.registerProvider("corp", ${provider});`);
  const env = { ...fakeProgram(w, "browse", 'printf %s "$1" > opened'), BROWSER: "browse" };
  // Too small for the address, which must not push the question or its field out of sight.
  const t = await open(w, [], { env, columns: 40, rows: 12 });
  w.write("opened", "");
  await t.submit("/login sso");
  t.press("enter");
  await dialog(t, "Log in: Corp SSO", "Paste the code:");
  t.press("tab");
  await t.until("the address", () => t.clipboard === address && w.text("opened") === address);
  t.type("code-123");
  await t.shows("code-123");
  t.press("enter");
  await t.shows("Logged in: Corp SSO");
  expect(JSON.parse(w.text(join(w.agentDir, "auth.json"))).corp).toMatchObject({ type: "oauth", access: "code-123" });
});

test("a prompt with no model to go to opens the guide again, and is kept", async () => {
  using w = new Workspace();
  forgetModels(w);
  const t = launch(w);
  await dialog(t, "Welcome");
  t.press("escape");
  await t.submit("my question");
  await dialog(t, "Welcome");
  t.press("up", "enter");
  await dialog(t, "Welcome", "while it is offline");
  t.press("escape");
  await editorHolds(t, "my question");
});

test("in a small window the guide still shows what went wrong", async () => {
  using w = new Workspace();
  forgetModels(w);
  const t = launch(w, [], { columns: 40, rows: 15 });
  await dialog(t, "Welcome");
  t.press("up", "enter");
  await dialog(t, "Welcome", "offline");
});
