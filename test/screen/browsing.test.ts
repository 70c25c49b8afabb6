import { describe, expect, test } from "bun:test";
import { TestTerminal } from "../support/terminal.ts";
import { call, Workspace } from "../support/workspace.ts";
import { answered, numberedRows, writeSession } from "./session.ts";

describe("scrolling", () => {
  test("keys, the wheel and the scrollbar move through the transcript, and a hint counts the rows below", async () => {
    using w = new Workspace({ settings: { wheelScrollLines: 5 } });
    const t = await answered(w, numberedRows(200));
    t.mouse("wheelUp");
    await t.shows("↓ 5 rows below");
    t.press("pageUp");
    await t.hides("row-190.");
    t.press("ctrl+home");
    await t.shows("row-0.");

    t.mouse("press", { x: 99, y: 0 });
    t.mouse("drag", { x: 99, y: 10 });
    await t.shows("row-100.");
    t.mouse("release", { x: 99, y: 10 });
    t.press("ctrl+end");
    await t.shows("row-199.");
    expect(t.screen()).not.toContain("below");
  });

  test("a reader who scrolled up stays put while output arrives, and the screen is never cleared for it", async () => {
    using w = new Workspace();
    const gate = Promise.withResolvers<void>();
    const t = await answered(w, numberedRows(100));
    w.model.play([() => gate.promise.then(() => ({ text: numberedRows(60, "new"), chunkChars: 40, chunkDelayMs: 2 }))]);
    await t.submit("more");
    await t.shows("Working");
    t.press("pageUp");
    await t.shows("rows below");
    const text = () =>
      t
        .rows()
        .slice(0, 20)
        .map((row) => row.slice(0, 98).trimEnd());
    const [before, below, written] = [text(), Number(t.screen().match(/(\d+) rows below/)![1]), t.output.length];

    gate.resolve();
    await t.shows(`↓ ${below + 61} rows below`);
    expect(text()).toEqual(before);
    expect(t.output.slice(written)).not.toContain("\x1b[2J");
  });

  test("prompts can be jumped between, and a long session opens at its end", async () => {
    using w = new Workspace();
    const t = new TestTerminal(w, ["--session", writeSession(w, 1000, (turn) => numberedRows(40, `turn${turn}`))]);
    await t.shows("turn999-39.");
    t.press("ctrl+up", "ctrl+up");
    await t.shows("Question 998");
    t.press("ctrl+home", "ctrl+down", "ctrl+down");
    await t.until("the second prompt at the top", () => t.rows()[1]!.includes("Question 1 "));
  });

  test("with editorDocking set to scroll, the editor scrolls away and typing brings it back", async () => {
    using w = new Workspace({ settings: { editorDocking: "scroll" } });
    const t = await answered(w, numberedRows(100));
    t.press("pageUp");
    await t.hides("scripted-1");
    t.type("back");
    await t.shows(/back.*scripted-1/s);
  });
});

describe("search", () => {
  test("finds text as it is typed, steps between matches, and gives the keys back", async () => {
    using w = new Workspace();
    const t = await answered(
      w,
      `first **needle** here\n\n${numberedRows(80)}\n\nsecond needle here\n\n${numberedRows(80, "end")}`,
    );
    t.press("ctrl+x", "f");
    t.type("needle her");
    await t.shows("second needle");
    expect(t.cellOf("needle here").isBold()).toBeTruthy();
    expect(t.screen()).toContain("1 of 2");
    t.press("enter");
    await t.shows(/first needle.*2 of 2/s);
    t.type("zz");
    await t.shows("no match");
    t.press("escape");
    t.type("draft");
    await t.shows("draft");
    expect(t.screen()).not.toContain("Find");
  });

  test("opens the fold that hides a match", async () => {
    using w = new Workspace();
    const t = await answered(w, "finished", [call("bash", { command: "seq 7001 7040" })]);
    expect(t.screen()).not.toContain("7013");
    t.press("ctrl+x", "f");
    t.type("7013");
    await t.shows("│ 7013");
  });

  test("counts the matches inside folds, and closes each fold behind it", async () => {
    using w = new Workspace();
    const steps = [call("bash", { command: "seq 7001 7012" }), call("bash", { command: "seq 17001 17012" })];
    const t = await answered(w, "finished", steps, { rows: 50 });
    t.press("ctrl+x", "f");
    t.type("7003");
    await t.shows(/│ 17003.*1 of 2/s);
    expect(t.screen()).not.toContain("│ 7003");
    t.press("up");
    await t.shows(/│ 7003.*2 of 2/s);
    expect(t.screen()).not.toContain("│ 17003");
  });

  test("goes by keybindings.json, and keeps other keys from the editor", async () => {
    using w = new Workspace();
    w.config("keybindings.json", { "tui.altScreen.searchNext": "ctrl+r", "tui.altScreen.searchClose": "ctrl+q" });
    const t = await answered(w, numberedRows(150));
    t.type("draft");
    t.press("ctrl+x", "f");
    t.type("row-");
    await t.shows(/1 of 100\+ .*ctrl\+r older/);
    t.press("enter", "ctrl+a", "ctrl+k", "ctrl+x", "ctrl+r");
    await t.shows("2 of 100+");
    t.press("ctrl+q");
    t.type("ed");
    await t.shows("❯ drafted");
  });
});

describe("selection", () => {
  const sentence =
    "The quick brown fox jumps over the lazy dog, and then it runs far away into src/deep/woods.ts again.";

  test("a drag copies through OSC 52, with soft wraps rejoined and gutters dropped", async () => {
    using w = new Workspace();
    const t = await answered(w, `${sentence}\n\n\`\`\`\nif x:\n    漢字\n\`\`\``, [], { columns: 40 });
    const end = t.locate("漢字");
    t.mouse("press", t.locate("quick"));
    t.mouse("drag", { x: end.x + 2, y: end.y });
    t.mouse("release", end);
    await t.shows("Copied 4 lines");
    expect(t.clipboard).toBe(`${sentence.slice(4)}\n\nif x:\n    漢字`);
    expect(t.cellOf("brown").isInverse()).toBeTruthy();
  });

  const makefile = "first:\n\tcc -o  app\tmain.c # with a remark so long that it wraps\n\t\t  @echo last";
  test.each([
    ["a fenced block", [], `1. Run:\n   \`\`\`make\n${makefile.replace(/^/gm, "   ")}\n   \`\`\`\n\nEnd.`],
    ["a command's output", [call("bash", { command: "cat Makefile" })], "End."],
    ["a written file", [call("write", { path: "b.mk", content: makefile })], "End."],
    ["a diff", [call("edit", { path: "b.go", edits: [{ oldText: "old", newText: makefile }] })], "End."],
  ])("tabs in %s are drawn as blanks and copied as tabs", async (_where, steps, answer) => {
    using w = new Workspace();
    w.write("Makefile", makefile);
    w.write("b.go", "old\n");
    const t = await answered(w, answer, steps, { columns: 48, rows: 40 });
    t.press("ctrl+o");
    await t.shows("wraps");
    const end = { ...t.locate("@echo last"), x: 46 };
    t.mouse("press", t.locate("first:"));
    t.mouse("drag", end);
    t.mouse("release", end);
    expect(await t.until("the copy", () => t.clipboard)).toBe(makefile);
    expect(t.screen()).toMatch(/ {4}cc -o {2}app +main/);
  });

  test("a double click takes a word or a path, and a triple click the whole wrapped line", async () => {
    using w = new Workspace();
    const t = await answered(w, sentence, [], { columns: 40 });
    t.click(t.locate("deep"), 2);
    await t.until("the path", () => t.clipboard === "src/deep/woods.ts");
    t.click(t.locate("brown"), 3);
    await t.until("the line", () => t.clipboard === sentence);
  });

  test("holding the pointer at the edge scrolls on, and the right button copies", async () => {
    using w = new Workspace({ settings: { copyOnSelect: false } });
    const t = await answered(w, numberedRows(40));
    t.mouse("press", { x: 50, y: t.locate("row-39.").y });
    t.mouse("drag", { x: 0, y: 0 });
    await t.shows("/ commands");
    t.mouse("release", { x: 0, y: 0 });
    expect(t.clipboard).toBeUndefined();
    t.mouse("rightPress");
    expect(await t.until("the copy", () => t.clipboard)).toEndWith(`go\n\n${numberedRows(40)}`);
  });

  test("the right button pastes from the machine's clipboard when nothing is selected", async () => {
    using w = new Workspace();
    const program = w.write(
      "../bin/wl-paste",
      '#!/bin/sh\ncase "$*" in *image*) exit 1;; esac\nprintf "from the clipboard"',
    );
    Bun.spawnSync(["chmod", "+x", program]);
    const t = new TestTerminal(w, [], {
      env: { WAYLAND_DISPLAY: "test", PATH: `${w.root}/bin:${w.env.PATH}`, SSH_TTY: "x" },
    });
    await t.ready();
    t.mouse("rightPress");
    await t.shows("from the clipboard");
  });
});
