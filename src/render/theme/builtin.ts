import frappe from "../../../themes/catppuccin-frappe.json";
import latte from "../../../themes/catppuccin-latte.json";
import macchiato from "../../../themes/catppuccin-macchiato.json";
import mocha from "../../../themes/catppuccin-mocha.json";
import dark from "../../../themes/dark.json";
import gruvbox from "../../../themes/gruvbox.json";
import light from "../../../themes/light.json";
import type { Appearance } from "./color.ts";
import { type Palette, resolvePalette, type ThemeFile } from "./palette.ts";

export const BUILTIN_THEMES: readonly ThemeFile[] = [dark, light, frappe, latte, macchiato, mocha, gruvbox];

export function defaultPalette(appearance: Appearance = "dark"): Palette {
  return resolvePalette(appearance === "dark" ? dark : light);
}
