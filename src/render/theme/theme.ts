import { Emitter } from "../../platform/emitter.ts";
import { defaultPalette } from "./builtin.ts";
import { type Appearance, type Color, type ColorMode, colorSequence, mix } from "./color.ts";
import { detectColorMode } from "./color-support.ts";
import type { Palette } from "./palette.ts";
import type { ThemeToken } from "./tokens.ts";

export type Paint = (text: string) => string;

const ATTRIBUTES = {
  bold: ["\x1b[1m", "\x1b[22m"],
  dim: ["\x1b[2m", "\x1b[22m"],
  italic: ["\x1b[3m", "\x1b[23m"],
  underline: ["\x1b[4m", "\x1b[24m"],
  inverse: ["\x1b[7m", "\x1b[27m"],
  strikethrough: ["\x1b[9m", "\x1b[29m"],
} as const;

type Attribute = keyof typeof ATTRIBUTES;

export interface TextStyle extends Partial<Record<Attribute, boolean>> {
  fg?: ThemeToken | Color;
  bg?: ThemeToken | Color;
}

const THINKING_TOKENS: Record<string, ThemeToken> = {
  minimal: "thinkingMinimal",
  low: "thinkingLow",
  medium: "thinkingMedium",
  high: "thinkingHigh",
  xhigh: "thinkingXhigh",
  max: "thinkingMax",
};

const BLACK: Color = { kind: "rgb", r: 0, g: 0, b: 0 };
const WHITE: Color = { kind: "rgb", r: 255, g: 255, b: 255 };

/** Paints text by role. It changes in place when another palette is chosen, so whoever holds it stays current. */
export class Theme {
  readonly changed = new Emitter<void>();
  readonly bold = attribute("bold");
  readonly italic = attribute("italic");
  readonly underline = attribute("underline");
  readonly inverse = attribute("inverse");
  readonly strikethrough = attribute("strikethrough");
  /** Rises with each change of palette; a cache of painted text keys on it. */
  revision = 0;
  #palette: Palette;
  readonly #mode: ColorMode;
  readonly #sequences = { fg: new Map<ThemeToken, string>(), bg: new Map<ThemeToken, string>() };

  constructor(palette: Palette = defaultPalette(), mode: ColorMode = detectColorMode()) {
    this.#palette = palette;
    this.#mode = mode;
  }

  get palette(): Palette {
    return this.#palette;
  }

  set palette(palette: Palette) {
    this.#palette = palette;
    this.#sequences.fg.clear();
    this.#sequences.bg.clear();
    this.revision++;
    this.changed.emit();
  }

  get name(): string {
    return this.#palette.name;
  }

  get appearance(): Appearance {
    return this.#palette.appearance;
  }

  /** Every token as a concrete colour, with black or white for those left to the terminal. */
  get colors(): Record<string, Color> {
    const [paper, ink] = this.appearance === "dark" ? [BLACK, WHITE] : [WHITE, BLACK];
    const entries = Object.entries<Color | undefined>(this.#palette.colors);
    return Object.fromEntries(entries.map(([token, color]) => [token, color ?? (token.endsWith("Bg") ? paper : ink)]));
  }

  getColorMode(): ColorMode {
    return this.#mode;
  }

  fg(color: ThemeToken | Color, text: string): string {
    return enclose(text, this.#sequence("fg", color), "\x1b[39m");
  }

  bg(color: ThemeToken | Color, text: string): string {
    return enclose(text, this.#sequence("bg", color), "\x1b[49m");
  }

  /** A faint wash of a colour behind text. The 256 colours have no shades so faint, and get none. */
  tint(token: ThemeToken, strength: number, text: string): string {
    const color = this.#palette.colors[token];
    if (!color || this.#mode !== "truecolor") return text;
    const paper = this.#palette.paper ?? (this.appearance === "dark" ? BLACK : WHITE);
    return this.bg(mix(paper, color, strength), text);
  }

  style(text: string, { fg, bg, ...attributes }: TextStyle): string {
    const chosen: Record<string, boolean | undefined> = attributes;
    let styled = text;
    for (const [name, [open, close]] of Object.entries(ATTRIBUTES)) {
      if (chosen[name]) styled = enclose(styled, open, close);
    }
    if (fg) styled = this.fg(fg, styled);
    return bg ? this.bg(bg, styled) : styled;
  }

  getFgAnsi(token: ThemeToken): string {
    return this.#sequence("fg", token);
  }

  getBgAnsi(token: ThemeToken): string {
    return this.#sequence("bg", token);
  }

  getThinkingBorderColor(level: string): Paint {
    return (text) => this.fg(THINKING_TOKENS[level] ?? "thinkingOff", text);
  }

  getBashModeBorderColor(): Paint {
    return (text) => this.fg("bashMode", text);
  }

  #sequence(layer: "fg" | "bg", color: ThemeToken | Color): string {
    if (typeof color !== "string") return colorSequence(color, layer, this.#mode);
    return this.#sequences[layer].getOrInsertComputed(color, () => {
      const value = this.#palette.colors[color];
      return value ? colorSequence(value, layer, this.#mode) : "";
    });
  }
}

function attribute(name: Attribute): Paint {
  const [open, close] = ATTRIBUTES[name];
  return (text) => enclose(text, open, close);
}

/** Styles nest: where an inner one ends, the outer one resumes. */
function enclose(value: string, open: string, close: string): string {
  const text = String(value); // extensions are not type-checked, and pass numbers
  if (open === "" || text === "") return text;
  if (!text.includes("\x1b")) return open + text + close;
  return open + text.replaceAll(close, close + open).replaceAll("\x1b[0m", `\x1b[0m${open}`) + close;
}
