import { expect, test } from "bun:test";
import { existsSync, symlinkSync } from "node:fs";
import { Rpc } from "../support/rpc.ts";
import { TestTerminal } from "../support/terminal.ts";
import { call, until, Workspace } from "../support/workspace.ts";
import { example } from "./support.ts";

test("the permission gate refuses with nobody to ask, and remembers Always", async () => {
  using w = new Workspace();
  const args = ["-e", example("permission-gate.ts")];
  const remove = call("bash", { command: "rm -rf build" });
  const file = w.write("build/a", "");
  await w.run([...args, "-p", "go"], [remove]);
  expect([w.model.last.result, existsSync(file)]).toEqual([expect.stringContaining("approval"), true]);

  const rpc = new Rpc(w, args);
  w.model.play([remove, remove]);
  const done = rpc.prompt("go");
  const { id } = await until("the question", () => rpc.records.find(({ method }) => method === "select"));
  rpc.write(JSON.stringify({ type: "extension_ui_response", id, value: "Always" }));
  await done;
  expect([rpc.records.filter(({ method }) => method === "select").length, existsSync(file)]).toEqual([1, false]);
});

test("protected paths holds through a symlink, and lets other files be", async () => {
  using w = new Workspace();
  symlinkSync(w.write(".env", "KEY=1\n"), `${w.project}/alias`);
  const writes = [".env", "alias", ".atomic/workflows/w.ts", `${w.agentDir}/extensions/e.ts`, "notes.txt"].map((path) =>
    call("write", { path, content: "changed\n" }),
  );
  await w.run(["-e", example("protected-paths.ts"), "-p", "go"], writes);
  expect(w.model.last.messages.filter(({ text }) => text.includes("is protected"))).toHaveLength(4);
  expect([w.text(".env"), w.text("notes.txt")]).toEqual(["KEY=1\n", "changed\n"]);
});

test("plan mode blocks changes, outlasts a resume, and ends with /plan", async () => {
  using w = new Workspace();
  const run = (...args: string[]) =>
    w.run(["-e", example("plan-mode.ts"), "-p", ...args], [call("bash", { command: "touch made" })]);
  await run("--plan", "go");
  await run("-c", "go");
  expect([w.model.last.result, existsSync(`${w.project}/made`)]).toEqual([
    expect.stringContaining("Plan mode is on"),
    false,
  ]);
  await run("-c", "/plan", "go");
  expect(existsSync(`${w.project}/made`)).toBe(true);
});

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
