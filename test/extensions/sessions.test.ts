import { expect, test } from "bun:test";
import { createAgentSession, ModelRuntime, SessionManager } from "../../src/sdk/index.ts";
import { Rpc } from "../support/rpc.ts";
import { TestTerminal } from "../support/terminal.ts";
import { call, Workspace } from "../support/workspace.ts";
import { install } from "./support.ts";

test("sessions in one process share no handler, bus or tool, and one's end leaves the other's provider", async () => {
  using w = new Workspace();
  const modelRuntime = await ModelRuntime.create({ agentDir: w.agentDir });
  const heard: string[] = [];
  const open = async (name: string) => {
    const factory = (pi) => {
      pi.registerProvider("own", {
        baseUrl: `${w.model.url}/v1`,
        api: "openai-completions",
        apiKey: "k",
        models: [{ id: "m" }],
      });
      pi.registerTool({ name, description: "d", parameters: {}, execute() {} });
      pi.events.on("prompted", (text) => heard.push(`${name} ${text}`));
      pi.on("input", ({ text }) => pi.events.emit("prompted", text));
    };
    const places = { cwd: w.project, agentDir: w.agentDir, sessionManager: SessionManager.inMemory(w.project) };
    const resourceLoaderOptions = { extensionFactories: [factory] };
    return (await createAgentSession({ ...places, modelRuntime, resourceLoaderOptions, plugins: false })).session;
  };
  const [first, second] = [await open("first"), await open("second")];
  await first.prompt("one");
  await first.dispose();
  await second.setModel(modelRuntime.find("own", "m")!);
  await second.prompt("two");
  await second.dispose();
  expect(heard).toEqual(["first one", "second two"]);
  expect(w.model.last.tools.filter((name) => ["first", "second"].includes(name))).toEqual(["second"]);
  expect(modelRuntime.find("own", "m")).toBeUndefined();
});

test("a bundled plugin gives way, whole, to an extension that takes one of its names", async () => {
  using w = new Workspace();
  const rpc = new Rpc(w);
  const rewindCommands = async () => {
    const { commands } = (await rpc.send("get_commands")).data;
    return commands
      .filter(({ sourceInfo }) => sourceInfo.path.includes("rewind"))
      .map(({ name, sourceInfo }) => [name, sourceInfo.source]);
  };
  expect((await rewindCommands()).length).toBeGreaterThan(1);
  install(w, "rewind", 'pi.registerCommand("undo", { handler() {} });');
  await rpc.send("reload");
  expect(await rewindCommands()).toEqual([["undo", "auto"]]);
});

test("the terminal starts without a broken extension, keeps nothing of it, and outlives a renderer that throws", async () => {
  using w = new Workspace();
  install(w, "broken", 'pi.on("input", () => ({ action: "handled" })); throw new Error("half way");');
  install(
    w,
    "drawing",
    `pi.registerTool({ name: "draw", description: "d", parameters: {}, execute: () => text("plain result"),
       renderResult() { throw new Error("no ink"); } });`,
  );
  w.model.play([call("draw", {})]);
  const terminal = new TestTerminal(w);
  await terminal.shows(/broken\.ts[\s\S]*half\s+way/);
  await terminal.submit("go");
  await terminal.shows("plain result");
  await terminal.shows(/drawing\.ts[\s\S]*no\s+ink/);
});

test("a renderer that returns no view is named, and the later of two spellings of a key wins", async () => {
  using w = new Workspace();
  install(w, "a", 'pi.registerShortcut("ctrl+alt+p", { handler() {} });');
  install(
    w,
    "b",
    `pi.registerMessageRenderer("note", () => "a bare string");
     pi.registerShortcut("alt+ctrl+p", {
       handler: () => pi.sendMessage({ customType: "note", content: "drawn as usual", display: true }),
     });`,
  );
  const terminal = new TestTerminal(w, [], { columns: 250 });
  await terminal.ready();
  terminal.press("ctrl+alt+p");
  await terminal.shows("drawn as usual");
  await terminal.shows("b.ts failed in render: A renderer must return");
});
