import { expect, test } from "bun:test";
import { TestTerminal } from "../support/terminal.ts";
import { call, Workspace } from "../support/workspace.ts";
import { example } from "./support.ts";

test("the custom provider offers the models that its gateway lists", async () => {
  using w = new Workspace();
  const keys = new Set();
  using gateway = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      keys.add(request.headers.get("authorization"));
      if (request.method === "GET") return Response.json({ data: [{ id: "big" }] });
      return fetch(`${w.model.url}/v1/chat/completions`, { method: "POST", body: await request.text() });
    },
  });
  Object.assign(w.env, { GATEWAY_URL: `${gateway.url}v1`, GATEWAY_API_KEY: "key" });
  const { stdout } = await w.run(
    ["-e", example("custom-provider.ts"), "--model", "gateway/big", "-p", "go"],
    [{ text: "hello" }],
  );
  expect([stdout, JSON.parse(w.model.last.raw).model, [...keys]]).toEqual(["hello\n", "big", ["Bearer key"]]);
});

test("the Ink widget counts calls, and the Vim editor edits and submits", async () => {
  using w = new Workspace();
  w.model.play([call("bash", { command: "true" })]);
  const terminal = new TestTerminal(w, ["-e", example("tool-tally.tsx"), "-e", example("vim-editor.ts")]);
  await terminal.shows("INSERT");
  terminal.type("xhello");
  await terminal.shows("xhello");
  terminal.press("escape");
  await terminal.shows("NORMAL");
  terminal.type("0xA!");
  await terminal.shows("hello!");
  terminal.press("enter");
  await terminal.shows(/tool calls: +bash 1/);
  expect(w.model.requests[0]!.messages.at(-1)!.text).toBe("hello!");
});
