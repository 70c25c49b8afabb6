import { describe, expect, test } from "bun:test";
import { TestTerminal } from "../support/terminal.ts";
import { call, Workspace } from "../support/workspace.ts";
import { answered } from "./session.ts";

const IMPORTS = {
  ts: 'import { Input, Text, matchesKey } from "@earendil-works/pi-tui"; import { CustomEditor } from "@earendil-works/pi-coding-agent";',
  tsx: 'import { Box, Text, useInput } from "ink"; import { useState } from "react"; import { useTheme } from "atomic-agent/ui";',
  js: "",
};

function install(w: Workspace, kind: keyof typeof IMPORTS, body: string): void {
  w.config(`extensions/probe.${kind}`, `${IMPORTS[kind]}\nexport default (pi) => {\n${body}\n};`);
}

/** Runs `body` as the handler of a command, which is then typed. */
async function afterCommand(
  w: Workspace,
  kind: keyof typeof IMPORTS,
  body: string,
  columns = 100,
): Promise<TestTerminal> {
  install(w, kind, `pi.registerCommand("probe", { handler: async (_args, { ui }) => {\n${body}\n} });`);
  const t = new TestTerminal(w, [], { columns });
  await t.ready();
  await t.submit("/probe");
  return t;
}

describe("line components", () => {
  test("fill the header, the footer and both widget places, until a reload clears them", async () => {
    using w = new Workspace();
    const t = await afterCommand(
      w,
      "ts",
      `
      ui.setHeader(() => new Text("my header", 0, 0));
      ui.setStatus("mood", "calm");
      ui.setFooter((_tui, theme, data) => ({ render: () => [theme.fg("dim", "my footer " + data.getExtensionStatuses().get("mood"))] }));
      ui.setWidget("a", ["widget above"]);
      ui.setWidget("b", () => new Text("widget below", 0, 0), { placement: "belowEditor" });`,
    );
    await t.shows(/my header.*widget above.*❯.*widget below.*my footer calm/s);
    await t.submit("/reload");
    await t.ready();
    expect(t.screen()).not.toMatch(/my header|widget (above|below)|my footer/);
  });

  test("a dialog taller than the window starts at its top, follows the chosen row, and pages", async () => {
    using w = new Workspace();
    const t = await afterCommand(
      w,
      "ts",
      `let chosen = 0;
      await ui.custom(() => ({
        render: () => ["The title", ...Array.from({ length: 60 }, (_, n) => (n === chosen ? "> " : "  ") + "item " + n + "."), "The end"],
        handleInput: (data) => { chosen += matchesKey(data, "down") ? 30 : -30; },
      }));`,
    );
    await t.shows(/The title\n> item 0\..*↓ \d+ below/s);
    t.press("down");
    await t.shows("> item 30.");
    t.press("up");
    await t.shows("> item 0.");
    t.press("pageDown", "pageDown");
    await t.shows("The end");
  });

  test("a message's component that changes by itself is drawn again", async () => {
    using w = new Workspace();
    const t = await afterCommand(
      w,
      "js",
      `globalThis.state = "thinking";
      pi.registerMessageRenderer("card", () => ({ render: () => ["card is " + globalThis.state] }));
      pi.sendMessage({ customType: "card", content: "", display: true });
      ui.onTerminalInput(() => { globalThis.state = "ready"; });`,
    );
    await t.shows("card is thinking");
    t.type("x");
    await t.shows("card is ready");
  });

  test("a Markdown transformer changes what is shown of a prompt and of an answer, and not what is sent", async () => {
    using w = new Workspace();
    install(
      w,
      "js",
      `pi.registerMarkdownTransformer((text, { messageType, isStreaming }) =>
        text.replace("secret", "hidden") + (isStreaming ? "" : " (" + messageType + ")"));`,
    );
    w.model.play([{ text: "a secret answer", chunkChars: 3, chunkDelayMs: 20 }]);
    const t = new TestTerminal(w);
    await t.ready();
    await t.submit("a secret prompt");
    await t.shows(/a hidden prompt \(user\).*a hidden answer \(assistant\)/s);
    expect(w.model.last.messages.at(-1)!.text).toBe("a secret prompt");
  });

  test("a dialog gets the keys and the real cursor, and the draft comes back after it", async () => {
    using w = new Workspace();
    const t = await afterCommand(
      w,
      "ts",
      `
      ui.setEditorText("my draft");
      const name = await ui.custom((_tui, _theme, _keys, done) => Object.assign(new Input(), { onSubmit: done }));
      ui.notify("got " + name);`,
    );
    await t.shows(/^>$/m);
    t.type("Ada");
    await t.until("the cursor after the text", () => t.rows()[t.cursor.y] === "> Ada" && t.cursor.x === 5);
    t.press("enter");
    await t.shows(/got Ada.*my draft/s);
  });

  test("an overlay floats where it asks to, over wide characters, and steps aside for a dialog", async () => {
    using w = new Workspace();
    const t = await afterCommand(
      w,
      "js",
      `
      ui.notify("漢".repeat(900));
      await ui.custom((_tui, _theme, keys, done) => ({
        render: (width) => ["[" + "o".repeat(width - 2) + "]"],
        handleInput: (data) => keys.matches(data, "tui.select.cancel") ? done() : void ui.confirm("Really?", ""),
      }), { overlay: true, overlayOptions: { width: 10, row: 12, col: 20 } });
      ui.notify("closed");`,
    );
    await t.shows("[oooooooo]");
    expect(t.locate("[oooooooo]")).toEqual({ x: 20, y: 12 });
    expect(t.rows()[12]).toContain("漢 [oooooooo] 漢");
    t.type("x");
    await t.shows("Really?");
    t.press("enter");
    await t.shows("[oooooooo]");
    t.press("escape");
    await t.shows("closed");
  });

  test("a line that is too wide or carries escape sequences is clipped and cleaned", async () => {
    using w = new Workspace();
    const t = await afterCommand(
      w,
      "js",
      String.raw`ui.setWidget("w", () => ({ render: () => ["\x1b]2;HIJACK\x07a" + "漢字".repeat(40), "next"] }));`,
      22,
    );
    await t.shows(/^a(漢字){5}\nnext$/m);
    expect(t.output).not.toContain("HIJACK");
  });

  test("a custom editor takes the draft, keeps Escape for itself, and sends prompts", async () => {
    using w = new Workspace();
    const t = await afterCommand(
      w,
      "ts",
      `
      class Shouting extends CustomEditor {
        handleInput(data) { matchesKey(data, "escape") ? this.setText(this.getText().toUpperCase()) : super.handleInput(data); }
      }
      ui.setEditorText("carried");
      ui.setEditorComponent((...parts) => new Shouting(...parts));`,
    );
    await t.shows(/^carried/m);
    t.press("escape");
    await t.shows("CARRIED");
    t.press("enter");
    await t.shows("done");
    expect(w.model.last.messages.at(-1)!.text).toBe("CARRIED");
    t.press("ctrl+d");
    expect(await t.exited).toBe(0);
  });

  test("a game is told of key releases while it has the keys", async () => {
    using w = new Workspace();
    const t = await afterCommand(
      w,
      "js",
      `
      let last = "none";
      await ui.custom(() => ({ wantsKeyRelease: true, render: () => ["last " + last], handleInput(data) { last = data.slice(1); } }));`,
    );
    await t.shows("last none");
    t.type("\x1b[97;1:3u");
    await t.shows("last [97;1:3u");
    t.press("ctrl+c", "ctrl+c", "ctrl+c");
    await t.hides("last ");
  });

  test("input handlers may swallow or replace a key, and the working row can be restyled", async () => {
    using w = new Workspace();
    w.model.play([{ text: "some words", fault: "stall" }]);
    const t = await afterCommand(
      w,
      "js",
      `
      ui.onTerminalInput((data) => data === "x" ? { consume: true } : data === "y" ? { data: "why" } : undefined);
      ui.setWorkingMessage("Pondering");
      ui.setWorkingIndicator({ frames: ["@"] });
      ui.notify("theme " + ui.setTheme("gruvbox").success + " " + ui.theme.name + " " + ui.setTheme("none").success);`,
    );
    await t.shows("theme true gruvbox false");
    t.type("axy");
    await t.shows("❯ awhy");
    t.press("enter");
    await t.shows("@ Pondering");
  });
});

test("Ink components keep their state, read keys and use the theme", async () => {
  using w = new Workspace();
  const t = await afterCommand(
    w,
    "tsx",
    `
    function Counter({ done }) {
      const [count, setCount] = useState(0);
      useInput((_input, key) => key.return ? done(count) : setCount((n) => n + 1));
      return <Box borderStyle="round"><Text>{useTheme().fg("accent", "count " + count)}</Text></Box>;
    }
    ui.setWidget("w", <Text>an ink widget</Text>);
    ui.notify("counted " + await ui.custom((_tui, _theme, _keys, done) => <Counter done={done} />));`,
  );
  await t.shows(/an ink widget.*│count 0/s);
  t.press("up");
  await t.shows("count 1");
  t.press("enter");
  await t.shows("counted 1");
});

test("renderers draw tools, messages and entries, with either kind of component", async () => {
  using w = new Workspace();
  install(
    w,
    "tsx",
    `
    pi.registerTool({
      name: "greet", label: "Greet", description: "Greets", parameters: { type: "object" },
      async execute() {
        pi.appendEntry("mark", { n: 7 });
        pi.sendMessage({ customType: "note", content: "hello", display: true });
        return { content: [{ type: "text", text: "raw" }], details: { said: "hi" } };
      },
      renderCall: (args) => ({ render: () => ["greeting " + args.who] }),
      renderResult: (result, { expanded }) => <Text>said {result.details.said} {String(expanded)}</Text>,
    });
    pi.registerEntryRenderer("mark", (entry) => ({ render: () => ["entry " + entry.data.n] }));
    pi.registerMessageRenderer("note", (message) => <Text>note says {message.content}</Text>);`,
  );
  const t = await answered(w, "finished", [call("greet", { who: "Ada" })]);
  await t.shows(/● greeting Ada\n +said hi false.*entry 7.*note says hello/s);
  t.press("ctrl+o");
  await t.shows("said hi true");
});

describe("a view that throws is reported with its extension's path", () => {
  test("and a tool is drawn as usual", async () => {
    using w = new Workspace();
    install(
      w,
      "js",
      `pi.registerToolRenderer(() => ({ renderResult: () => ({ render() { throw new Error("no rows"); } }) }));`,
    );
    const t = await answered(w, "finished", [call("bash", { command: "echo out-$((1+1))" })], { columns: 160 });
    await t.shows(/probe\.js.*no rows/);
    expect(t.screen()).toContain("│ out-2");
  });

  test.each([
    ["a dialog is closed", "js", 'await ui.custom(() => ({ render() { throw new Error("no rows"); } }));'],
    [
      "an Ink dialog is closed",
      "tsx",
      'const Broken = () => { throw new Error("no rows"); }; await ui.custom(() => <Broken />);',
    ],
    [
      "an editor is replaced by ours",
      "js",
      'ui.setEditorComponent(() => ({ getText: () => "", setText() {}, render() { throw new Error("no rows"); } }));',
    ],
  ] as const)("and %s", async (_name, kind, body) => {
    using w = new Workspace();
    const t = await afterCommand(w, kind, body, 160);
    await t.shows(/probe\.\w+.*no rows/);
    t.type("still typing");
    await t.shows("❯ still typing");
  });
});
