// Our theme, in the shapes that pi's widgets take.

import type { MarkdownTheme, SelectListTheme, SettingsListTheme } from "@earendil-works/pi-tui";
import { highlightCode as highlight } from "../../render/code/highlight.ts";
import { sanitize } from "../../render/sanitize.ts";
import type { Paint } from "../../render/theme/theme.ts";
import type { ThemeToken } from "../../render/theme/tokens.ts";
import { extensionKeybindings, globals } from "../../ui/extensions/globals.ts";

export { languageOfPath as getLanguageFromPath } from "../../render/code/languages.ts";
export { Theme } from "../../render/theme/theme.ts";

function paint(token: ThemeToken): Paint {
  return (text) => globals().theme.fg(token, text);
}

export function highlightCode(code: string, language?: string): string[] {
  return highlight(sanitize(code), language, globals().theme);
}

/** Colours a `details.diff` by the sign that each row starts with. */
export function renderDiff(diff: string): string {
  return sanitize(diff).replace(/^.+$/gm, (row) => paint(diffTokenOf(row))(row));
}

function diffTokenOf(row: string): ThemeToken {
  if (row.startsWith("+")) return "toolDiffAdded";
  return row.startsWith("-") ? "toolDiffRemoved" : "toolDiffContext";
}

export function rawKeyHint(key: string, description: string): string {
  return `${paint("dim")(key)} ${paint("muted")(description)}`;
}

export function keyText(action: string): string {
  return extensionKeybindings.getKeys(action).join("/");
}

export function keyHint(action: string, description: string): string {
  return rawKeyHint(keyText(action), description);
}

export function getMarkdownTheme(): MarkdownTheme {
  const theme = globals().theme;
  return {
    heading: paint("mdHeading"),
    link: paint("mdLink"),
    linkUrl: paint("mdLinkUrl"),
    code: paint("mdCode"),
    codeBlock: paint("mdCodeBlock"),
    codeBlockBorder: paint("mdCodeBlockBorder"),
    quote: paint("mdQuote"),
    quoteBorder: paint("mdQuoteBorder"),
    hr: paint("mdHr"),
    listBullet: paint("mdListBullet"),
    bold: theme.bold,
    italic: theme.italic,
    underline: theme.underline,
    strikethrough: theme.strikethrough,
    highlightCode,
  };
}

export function getSelectListTheme(): SelectListTheme {
  const [accent, muted] = [paint("accent"), paint("muted")];
  return { selectedPrefix: accent, selectedText: accent, description: muted, scrollInfo: muted, noMatch: muted };
}

export function getSettingsListTheme(): SettingsListTheme {
  return {
    label: (text, selected) => paint(selected ? "accent" : "text")(text),
    value: (text, selected) => paint(selected ? "accent" : "muted")(text),
    description: paint("dim"),
    cursor: paint("accent")("› "),
    hint: paint("dim"),
  };
}

/** A rule as wide as its container. */
export class DynamicBorder {
  constructor(private readonly color: Paint = paint("border")) {}

  render(width: number): string[] {
    return [this.color("─".repeat(Math.max(width, 0)))];
  }

  invalidate(): void {}
}
