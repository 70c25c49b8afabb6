import { expect, test } from "bun:test";
import { install } from "../extensions/support.ts";
import { Rpc } from "../support/rpc.ts";
import { Workspace } from "../support/workspace.ts";

test("built-in commands print their result in print mode, and never reach the model", async () => {
  using w = new Workspace();
  await w.run(["-p", "hello"]);
  const { stdout, code } = await w.run(["-c", "-p", "/name first  try", "/session", "/reload", "/export out.md"]);
  expect(stdout).toMatch(
    /^This session is named first try\.\nName +first try\n.*\nReloaded\.\nExported to .*out\.md\n$/s,
  );
  expect([code, w.model.requests.length]).toEqual([0, 1]);
  expect(w.text("out.md")).toContain("hello");

  const again = await w.run(["-c", "-p", "/export out.md"]);
  expect([again.code, again.stdout]).toEqual([1, ""]);
  expect(again.stderr).toContain("out.md exists");
});

test("an extension's command prints its result on stdout, and its warnings on stderr", async () => {
  using w = new Workspace();
  const handler = '(_, { ui }) => { ui.notify("result"); ui.notify("careful", "warning"); }';
  install(w, "a", `pi.registerCommand("a", { handler: ${handler} }); pi.on("session_start", ${handler});`);
  expect(await w.run(["-p", "/a"])).toMatchObject({ stdout: "result\n", stderr: "careful\n" });
  expect((await w.run(["--mode", "json", "/a"])).stdout).not.toContain("result");
});

test("a user's template or command keeps a name that a built-in command has", async () => {
  using w = new Workspace();
  w.config("prompts/diff.md", "My own diff");
  install(w, "a", 'pi.registerCommand("name", { handler: (_, { ui }) => ui.notify("mine") })');
  const { stdout } = await w.run(["-p", "/name x", "/builtin:name x", "/diff"]);
  expect(stdout).toBe("mine\nThis session is named x.\ndone\n");
  expect(w.model.last.messages.map(({ text }) => text)).toEqual(["My own diff"]);
});

test("over RPC a built-in command is handled, and its result is a notice", async () => {
  using w = new Workspace();
  const rpc = new Rpc(w);
  expect((await rpc.send("prompt", { message: "/name x" })).data).toEqual({ disposition: "handled" });
  expect(rpc.records).toContainEqual(
    expect.objectContaining({ method: "notify", message: "This session is named x." }),
  );
});
