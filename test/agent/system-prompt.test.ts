import { expect, test } from "bun:test";
import { Rpc } from "../support/rpc.ts";
import { Workspace } from "../support/workspace.ts";

test.each([
  ["the core tools", ["-ne", "--tools", "read,bash,edit,write,find,search,todo,ask_user_question"], 8 * 1024],
  ["every plugin", [], 6_600],
])("the first request stays small with %s", async (_, options, limit) => {
  using w = new Workspace();
  await w.run([...options, "-p", "hello"]);
  const body = JSON.parse(w.model.last.raw);
  if (options.length > 0) body.tools = body.tools.filter((tool) => tool.function.name !== "intercom");
  expect(Buffer.byteLength(JSON.stringify(body))).toBeLessThan(limit);
});

test("resumed on another day, every earlier byte stays and the date comes before the user's message", async () => {
  using w = new Workspace();
  // These two zones are 25 hours apart, so their dates always differ.
  w.env.TZ = "Pacific/Pago_Pago";
  await w.run(["-p", "first"]);
  w.env.TZ = "Pacific/Kiritimati";
  await w.run(["-c", "-p", "second"]);
  await w.run(["-c", "-p", "third"]);
  const [before, , after] = w.model.requests.map(({ raw }) => JSON.parse(raw));
  expect(after.tools).toEqual(before.tools);
  expect(after.messages.slice(0, before.messages.length)).toEqual(before.messages);
  const said = w.model.last.messages.filter(({ role }) => role === "user").map(({ text }) => text);
  expect(said).toEqual(["first", expect.stringMatching(/^Today is \d{4}-/), "second", "third"]);
});

test("--system-prompt replaces the prompt, and context files and appended text still follow", async () => {
  using w = new Workspace();
  w.config("AGENTS.md", "FROM_AGENTS");
  await w.run(["--system-prompt", w.write("p.md", "MINE"), "--append-system-prompt", "EXTRA", "-p", "go"]);
  expect(w.model.last.system).toMatch(/^MINE\s+EXTRA.*FROM_AGENTS/s);
  expect(w.model.last.system).not.toContain("You are atomic");
});

test("images.blockImages keeps images from the provider", async () => {
  using w = new Workspace({ settings: { images: { blockImages: true } } });
  const models = [{ id: "scripted-1", input: ["text", "image"] }];
  w.config("models.json", {
    providers: { scripted: { baseUrl: `${w.model.url}/v1`, api: "openai-completions", apiKey: "k", models } },
  });
  const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";
  w.write("dot.png", Buffer.from(pixel, "base64"));
  await w.run(["-p", "@dot.png", "look"]);
  expect(w.model.last.raw).not.toContain("image_url");
  w.config("settings.json", {});
  await w.run(["-c", "-p", "again"]);
  expect(w.model.last.raw).toContain(pixel);
});

test("the edit tool follows a change of model in the middle of a session", async () => {
  using w = new Workspace();
  const models = [{ id: "scripted-1" }, { id: "plain", editFormat: "replace" }];
  w.config("models.json", {
    providers: { scripted: { baseUrl: `${w.model.url}/v1`, api: "openai-completions", apiKey: "k", models } },
  });
  const rpc = new Rpc(w);
  for (const modelId of ["scripted-1", "scripted-1", "plain", "scripted-1"]) {
    await rpc.send("set_model", { provider: "scripted", modelId });
    await rpc.prompt("go");
  }
  expect(w.model.requests.map(({ raw }) => raw.includes("oldText"))).toEqual([false, false, true, false]);
});
