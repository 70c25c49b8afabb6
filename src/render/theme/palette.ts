import { UserError } from "../../platform/errors.ts";
import { type Appearance, appearanceOf, type Color, parseColor, toRgb } from "./color.ts";
import { FALLBACK_TOKENS, REQUIRED_TOKENS, type ThemeToken } from "./tokens.ts";

type ColorValues = Record<string, string | number | undefined>;

/** A theme as its file has it. */
export interface ThemeFile {
  name: string;
  appearance?: string;
  vars?: ColorValues;
  colors: ColorValues;
  export?: ColorValues;
  workingIndicator?: ColorValues;
}

/** A theme with every name resolved. A token without a colour is drawn in the terminal's own. */
export interface Palette {
  name: string;
  appearance: Appearance;
  colors: Partial<Record<ThemeToken, Color>>;
  /** The background that tints are blended with. */
  paper: Color | undefined;
  /** The shades through which the working indicator pulses; empty if the theme leaves them to us. */
  pulse: Color[];
}

const PULSE_SHADES = ["dark", "lift", "muted", "accent", "bright", "peak"];

export function resolvePalette(file: ThemeFile): Palette {
  const missing = REQUIRED_TOKENS.filter((token) => file.colors[token] === undefined);
  if (missing.length > 0) throw new UserError(`"colors" lacks ${missing.join(", ")}. Add each, or "" for no colour.`);

  const resolve = (section: "colors" | "export" | "workingIndicator", key: string): Color | undefined =>
    resolveColor(file[section]?.[key] ?? "", file.vars ?? {}, `${section}.${key}`);
  const colors: Palette["colors"] = Object.fromEntries([
    ...REQUIRED_TOKENS.map((token) => [token, resolve("colors", token)]),
    ...Object.entries(FALLBACK_TOKENS).map(([token, fallback]) => [
      token,
      resolve("colors", token in file.colors ? token : fallback),
    ]),
  ]);
  return {
    name: file.name,
    appearance: file.appearance === "light" || file.appearance === "dark" ? file.appearance : guessAppearance(colors),
    colors,
    paper: resolve("export", "pageBg"),
    pulse: PULSE_SHADES.flatMap((shade) => resolve("workingIndicator", shade) ?? []),
  };
}

function resolveColor(value: string | number, vars: ColorValues, field: string, via: string[] = []): Color | undefined {
  if (value === "") return undefined;
  const color = parseColor(value);
  if (color) return color;
  const name = String(value);
  if (via.includes(name)) {
    throw new UserError(`${field}: the vars ${[...via, name].join(" → ")} go in a circle. Give one of them a colour.`);
  }
  const next = Object.hasOwn(vars, name) ? vars[name] : undefined;
  if (next === undefined) {
    throw new UserError(`${field}: "${name}" is neither a colour nor one of the vars. Write "#rrggbb", 0-255 or "".`);
  }
  return resolveColor(next, vars, field, [...via, name]);
}

function guessAppearance({ userMessageBg, text }: Palette["colors"]): Appearance {
  if (userMessageBg) return appearanceOf(toRgb(userMessageBg));
  return text && appearanceOf(toRgb(text)) === "dark" ? "light" : "dark";
}
