import { expect, test } from "bun:test";
import { renameSync } from "node:fs";
import { colorToRgb, parseColor as peerParseColor } from "@earendil-works/pi-tui";
import { BUILTIN_THEMES } from "../../src/render/theme/builtin.ts";
import { parseColor, toRgb } from "../../src/render/theme/color.ts";
import { detectColorMode } from "../../src/render/theme/color-support.ts";
import { resolvePalette } from "../../src/render/theme/palette.ts";
import { Theme } from "../../src/render/theme/theme.ts";
import { ThemeManager } from "../../src/render/theme/theme-manager.ts";
import { REQUIRED_TOKENS } from "../../src/render/theme/tokens.ts";
import { until, Workspace } from "../support/workspace.ts";

function themeJson(colors: object, rest: object = {}): string {
  const blank = Object.fromEntries(REQUIRED_TOKENS.map((token) => [token, ""]));
  return JSON.stringify({ name: "mine", colors: { ...blank, ...colors }, ...rest }, null, 2);
}

function pickerWith(...paths: string[]) {
  const theme = new Theme(undefined, "truecolor");
  const picker = new ThemeManager(theme);
  return { theme, picker, diagnostics: picker.setPaths(paths) };
}

test("every built-in theme resolves", () => {
  expect(BUILTIN_THEMES.map((file) => resolvePalette(file).name)).toEqual([
    ...[
      "dark",
      "light",
      "catppuccin-frappe",
      "catppuccin-latte",
      "catppuccin-macchiato",
      "catppuccin-mocha",
      "gruvbox",
    ],
  ]);
});

test("a file in pi's format loads, saved with a BOM and CRLF, in every spelling of a colour", () => {
  using w = new Workspace();
  const colors = {
    accent: "first",
    muted: 244,
    error: "#f00",
    success: "oklch(62% 0.1 200)",
    thinkingXhigh: "#123456",
  };
  const json = themeJson(colors, { $schema: "x", vars: { first: "second", second: "#00aaff" } });
  const { theme, picker, diagnostics } = pickerWith(
    w.config("themes/mine.json", `\ufeff${json.replaceAll("\n", "\r\n")}`),
  );
  expect([diagnostics, picker.select("mine")]).toEqual([[], undefined]);
  expect(
    ["accent", "error", "success", "thinkingMax"].map((token) => Bun.color(toRgb(theme.colors[token]!), "hex")),
  ).toEqual([...["#00aaff", "#ff0000", "#1c989e", "#123456"]]);
  expect([theme.fg("muted", "x"), theme.fg("text", "x")]).toEqual(["\x1b[38;5;244mx\x1b[39m", "x"]);
});

test("OKHSL gives the colours that pi's library does", () => {
  for (let hue = 0; hue < 360; hue += 25) {
    for (const rest of ["0% 50%", "30% 20%", "60% 55%", "90% 75%"]) {
      const [ours, theirs] = [
        toRgb(parseColor(`okhsl(${hue} ${rest})`)!),
        colorToRgb(peerParseColor(`okhsl(${hue} ${rest})`)),
      ];
      for (const channel of ["r", "g", "b"] as const)
        expect(Math.abs(ours[channel] - theirs[channel])).toBeLessThanOrEqual(2);
    }
  }
});

test.each([
  [themeJson({ accent: undefined }), /lacks accent/],
  [themeJson({ accent: "teal" }), /colors\.accent: "teal" is neither/],
  [themeJson({ accent: 300 }), /colors\.accent: "300"/],
  [themeJson({ accent: "a" }, { vars: { a: "b", b: "a" } }), /a → b → a go in a circle/],
  [themeJson({}, { name: "a/b" }), /name: .*"\/"/],
  ['{"name": }', /not valid JSON.*line 1/],
  ["", /empty/],
])("a broken theme is left out, with its file and cause: %#", (json, cause) => {
  using w = new Workspace();
  const path = w.config("themes/mine.json", json);
  const { theme, picker, diagnostics } = pickerWith(path);
  expect(diagnostics[0]!.message).toMatch(cause);
  expect(diagnostics[0]!.message).toContain(path);
  expect(picker.select("mine")!.message).toContain('no theme "mine"');
  expect(theme.name).toBe("dark");
});

test("a pair follows the terminal's background", () => {
  const { theme, picker } = pickerWith();
  picker.select("catppuccin-latte/gruvbox");
  picker.setTerminalAppearance("dark");
  expect(theme.name).toBe("gruvbox");
  picker.setTerminalAppearance("light");
  expect(theme.name).toBe("catppuccin-latte");
});

test("the active theme reloads when its file is replaced, and survives a save that breaks it", async () => {
  using w = new Workspace();
  const path = w.config("themes/mine.json", themeJson({ accent: 1 }));
  const { theme, picker } = pickerWith(path);
  w.onDispose(() => picker.dispose());
  const problems: string[] = [];
  picker.problems.subscribe(({ message }) => problems.push(message));
  picker.select("mine");

  renameSync(w.config("themes/new.tmp", themeJson({ accent: 2 })), path);
  await until("the new colour", () => theme.getFgAnsi("accent") === "\x1b[38;5;2m");
  w.config("themes/mine.json", "{");
  await until("the report", () => problems.length);
  expect(theme.getFgAnsi("accent")).toBe("\x1b[38;5;2m");
});

test("colour follows what the terminal can do, and NO_COLOR turns it off", () => {
  const environments = [
    { COLORTERM: "truecolor" },
    { TERM: "xterm-256color" },
    { COLORTERM: "truecolor", NO_COLOR: "1" },
  ];
  expect(environments.map((env) => new Theme(undefined, detectColorMode(env)).fg("accent", "x"))).toEqual([
    "\x1b[38;2;168;162;255mx\x1b[39m",
    "\x1b[38;5;147mx\x1b[39m",
    "x",
  ]);
});

test("an outer colour resumes where an inner one ends", () => {
  const theme = new Theme(undefined, "256color");
  expect(theme.fg("error", `a${theme.fg("accent", "b")}c`)).toEndWith(`\x1b[39m${theme.getFgAnsi("error")}c\x1b[39m`);
});
