import { type Environment, envFlag } from "../../platform/environment.ts";
import type { Appearance, ColorMode } from "./color.ts";

const TRUE_COLOR_TERMINALS = /kitty|ghostty|wezterm|alacritty|foot|iterm|vscode|direct/i;

export function detectColorMode(env: Environment = process.env): ColorMode {
  if (env.NO_COLOR || env.TERM === "dumb") return "none";
  const trueColor =
    (env.ATOMIC_TRUE_COLOR === "auto" || env.PI_TRUE_COLOR === "auto" ? undefined : envFlag("TRUE_COLOR")) ??
    (/^(truecolor|24bit)$/.test(env.COLORTERM ?? "") ||
      env.WT_SESSION !== undefined ||
      TRUE_COLOR_TERMINALS.test(`${env.TERM} ${env.TERM_PROGRAM}`));
  return trueColor ? "truecolor" : "256color";
}

/** What to go by until the terminal has told its background. */
export function guessTerminalAppearance(env: Environment = process.env): Appearance {
  return /;(7|15)$/.test(env.COLORFGBG ?? "") ? "light" : "dark";
}
