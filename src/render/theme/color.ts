import { okhslToOklch } from "./okhsl.ts";

export interface Rgb {
  r: number;
  g: number;
  b: number;
}

/** The shape that pi-tui's colour functions take, so extensions can mix a theme's colours. */
export type Color = ({ kind: "rgb" } & Rgb) | { kind: "indexed"; index: number };

export type ColorMode = "truecolor" | "256color" | "none";
export type Appearance = "dark" | "light";

const OKHSL = /^okhsl\(\s*(-?[\d.]+)(?:deg)?\s+([\d.]+)(%?)\s+([\d.]+)(%?)\s*\)$/i;

/** Reads `#rgb`, `#rrggbb`, `oklch(...)`, `okhsl(...)` or a palette index; undefined for anything else. */
export function parseColor(value: string | number): Color | undefined {
  if (typeof value === "number") {
    return Number.isInteger(value) && value >= 0 && value <= 255 ? { kind: "indexed", index: value } : undefined;
  }
  const [, hue, saturation, saturationUnit, lightness, lightnessUnit] = OKHSL.exec(value) ?? [];
  if (hue !== undefined) {
    const { l, c } = okhslToOklch(Number(hue), share(saturation, saturationUnit), share(lightness, lightnessUnit));
    return parseColor(`oklch(${l.toFixed(5)} ${c.toFixed(5)} ${hue})`);
  }
  const rgb = /^(#([\da-f]{3}){1,2}|oklch\(.*\))$/i.test(value) ? Bun.color(value, "{rgb}") : null;
  return rgb ? { kind: "rgb", ...rgb } : undefined;
}

function share(amount: string | undefined, unit: string | undefined): number {
  return Math.min(1, Number(amount) / (unit ? 100 : 1));
}

/** Indexed colours follow xterm's palette, though a terminal may have changed the first sixteen. */
export function toRgb(color: Color): Rgb {
  if (color.kind === "rgb") return color;
  const { index } = color;
  const channels = (level: (place: number) => number): Rgb => ({ r: level(0), g: level(1), b: level(2) });
  if (index >= 232) return channels(() => 8 + (index - 232) * 10);
  if (index < 16) return channels((place) => ((index >> place) & 1 ? (index < 8 ? 205 : 255) : index === 8 ? 127 : 0));
  return channels((place) => {
    const step = Math.floor((index - 16) / 6 ** (2 - place)) % 6;
    return step === 0 ? 0 : 55 + step * 40;
  });
}

/** `base` with a share of `tint` stirred in. */
export function mix(base: Color, tint: Color, amount: number): Color {
  const [from, to] = [toRgb(base), toRgb(tint)];
  const blend = (channel: keyof Rgb): number => Math.round(from[channel] + (to[channel] - from[channel]) * amount);
  return { kind: "rgb", r: blend("r"), g: blend("g"), b: blend("b") };
}

export function appearanceOf({ r, g, b }: Rgb): Appearance {
  return 0.299 * r + 0.587 * g + 0.114 * b > 128 ? "light" : "dark";
}

/** The sequence that selects a colour; no colour means the terminal's own. */
export function colorSequence(color: Color | undefined, layer: "fg" | "bg", mode: ColorMode): string {
  if (mode === "none") return "";
  const plane = layer === "fg" ? 3 : 4;
  if (!color) return `\x1b[${plane}9m`;
  if (color.kind === "indexed") return `\x1b[${plane}8;5;${color.index}m`;
  const { r, g, b } = color;
  if (mode === "truecolor") return `\x1b[${plane}8;2;${r};${g};${b}m`;
  return `\x1b[${plane}${Bun.color({ r, g, b }, "ansi-256")?.slice("\x1b[3".length)}`;
}
