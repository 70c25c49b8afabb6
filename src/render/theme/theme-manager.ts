import { type FSWatcher, watch } from "node:fs";
import { basename, dirname } from "node:path";
import { Emitter } from "../../platform/emitter.ts";
import { type Diagnostic, messageOf } from "../../platform/errors.ts";
import { canonicalPath } from "../../platform/paths.ts";
import { BUILTIN_THEMES, defaultPalette } from "./builtin.ts";
import type { Appearance } from "./color.ts";
import { guessTerminalAppearance } from "./color-support.ts";
import { type Palette, resolvePalette } from "./palette.ts";
import type { Theme } from "./theme.ts";
import { readThemeFile } from "./theme-file.ts";

const FOLLOW_TERMINAL = "light/dark";
/** An editor saves in several steps, between which the file is empty or gone. */
const RELOAD_DELAY_MS = 80;

/** Knows every theme by name, and keeps the live one true to the setting, the terminal and its own file. */
export class ThemeManager {
  /** Why a saved change to the active theme's file was not taken up. */
  readonly problems = new Emitter<Diagnostic>();
  private files = new Map<string, { path: string; palette: Palette }>();
  private setting = FOLLOW_TERMINAL;
  private appearance = guessTerminalAppearance();
  private watcher: FSWatcher | undefined;
  private reloadTimer: Timer | undefined;

  constructor(private readonly theme: Theme) {}

  /** Reads theme files, strongest first. Broken ones are left out and reported. Call `select` afterwards. */
  setPaths(paths: readonly string[]): Diagnostic[] {
    const diagnostics: Diagnostic[] = [];
    this.files = new Map();
    for (const path of paths) {
      try {
        const palette = readThemeFile(path);
        const first = this.files.getOrInsert(palette.name, { path, palette }).path;
        if (first === path) continue;
        const message = `the name "${palette.name}" is taken by ${first}. Rename one of the two themes.`;
        diagnostics.push({ type: "warning", path, message });
      } catch (error) {
        diagnostics.push({ type: "error", path, message: messageOf(error) });
      }
    }
    return diagnostics;
  }

  names(): string[] {
    return [...new Set([...BUILTIN_THEMES.map(({ name }) => name), ...this.files.keys()])];
  }

  pathOf(name: string): string | undefined {
    return this.files.get(name)?.path;
  }

  find(name: string): Palette | undefined {
    const builtin = BUILTIN_THEMES.find((file) => file.name === name);
    return this.files.get(name)?.palette ?? (builtin && resolvePalette(builtin));
  }

  /** Takes a name or a `light/dark` pair of names. An unknown one gives the default theme, and a diagnostic. */
  select(setting: string = FOLLOW_TERMINAL): Diagnostic | undefined {
    this.setting = setting === "system" ? FOLLOW_TERMINAL : setting;
    const [light = "", dark = light] = this.setting.split("/").map((name) => name.trim());
    const name = this.appearance === "light" ? light : dark;
    const palette = this.find(name);
    this.theme.palette = palette ?? defaultPalette(this.appearance);
    this.watch(this.pathOf(name), name);
    return palette ? undefined : { type: "warning", message: this.unknown(name) };
  }

  unknown(name: string): string {
    return `There is no theme "${name}". Choose one of ${this.names().join(", ")}.`;
  }

  setTerminalAppearance(appearance: Appearance): void {
    if (appearance === this.appearance) return;
    this.appearance = appearance;
    this.select(this.setting);
  }

  dispose(): void {
    this.watcher?.close();
    clearTimeout(this.reloadTimer);
  }

  private watch(path: string | undefined, name: string): void {
    this.dispose();
    if (path === undefined) return;
    // The folder is watched, since a save that replaces the file would end a watch on the file itself.
    const target = canonicalPath(path);
    const report = (error: unknown): void => this.problems.emit({ type: "error", path, message: messageOf(error) });
    const reload = (): void => {
      try {
        const palette = readThemeFile(path);
        this.files.set(name, { path, palette });
        this.theme.palette = palette;
      } catch (error) {
        report(error);
      }
    };
    try {
      this.watcher = watch(dirname(target), { persistent: false }, (_event, file) => {
        if (file !== basename(target)) return;
        clearTimeout(this.reloadTimer);
        this.reloadTimer = setTimeout(reload, RELOAD_DELAY_MS);
      }).on("error", report);
    } catch (error) {
      report(error);
    }
  }
}
