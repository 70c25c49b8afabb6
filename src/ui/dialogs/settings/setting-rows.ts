// The settings that /settings offers. The rest are edited in settings.json.

import { QUEUE_MODES, type Settings, type SettingsPatch } from "../../../runtime/config/settings.ts";

type Scalar = string | number | boolean;

export interface SettingRow {
  label: string;
  description: string;
  /** Its key in settings.json, such as `compaction.enabled`. */
  key: string;
  values: readonly Scalar[];
}

/** The dotted path of each setting that holds a single value. */
type SettingKey = {
  [Key in keyof Settings]-?: Settings[Key] extends Scalar ? Key : `${Key}.${Extract<keyof Settings[Key], string>}`;
}[keyof Settings];

const ON_OFF = [true, false];

function row(label: string, key: SettingKey, description: string, values: readonly Scalar[] = ON_OFF): SettingRow {
  return { label, key, description, values };
}

export function settingRows(themes: readonly string[]): SettingRow[] {
  return [
    row("Theme", "theme", "light/dark follows the terminal's background", ["light/dark", ...themes]),
    row("Steering messages", "steeringMode", "How many queued steering messages are sent at once", QUEUE_MODES),
    row("Follow-up messages", "followUpMode", "How many queued follow-ups are sent at once", QUEUE_MODES),
    row("Automatic compaction", "compaction.enabled", "Compact when the context window is nearly full"),
    row("Compaction method", "compaction.strategy", "Delete lines, or write a summary", ["verbatim", "summary"]),
    row("Automatic retry", "retry.enabled", "Try again after an overload or a dropped connection"),
    row("Transport", "transport", "For providers that offer a choice", [
      "auto",
      "sse",
      "websocket",
      "websocket-cached",
    ]),
    row("Fold thinking", "hideThinkingBlock", "Show a label in place of the model's reasoning"),
    row("Notifications", "terminal.notifications", "Notify you when a long run ends or needs an answer"),
    row("Double Escape", "doubleEscapeAction", "What pressing Escape twice opens", ["tree", "fork", "none"]),
    row("Tree filter", "treeFilterMode", "The filter that /tree starts with", [
      "default",
      "no-tools",
      "user-only",
      "labeled-only",
      "all",
    ]),
    row("Show images", "terminal.showImages", "Show images, if the terminal supports them"),
    row("Resize images", "images.autoResize", "Shrink large images to what providers accept"),
    row("Block images", "images.blockImages", "Never send an image to a model"),
    row("Skill commands", "enableSkillCommands", "Offer each skill as /skill:name"),
    row("Copy on select", "copyOnSelect", "Copy text as soon as the mouse has selected it"),
    row("Editor docking", "editorDocking", "Whether the editor scrolls away with the transcript", ["fixed", "scroll"]),
    row("Editor height", "editorMaxHeight", "Rows before the editor scrolls", [3, 6, 12, 20, 30]),
    row("Editor padding", "editorPaddingX", "Columns on each side of the editor", [0, 1, 2, 3]),
    row("Completion rows", "autocompleteMaxVisible", "Suggestions shown at once", [3, 5, 8, 12, 20]),
    row("Wheel step", "wheelScrollLines", "Rows scrolled by a notch of the wheel", [1, 2, 3, 5, 10]),
    row("Scrollbar", "fullscreenScrollbar", "auto shows it while you scroll", ["auto", "always", "hidden"]),
    row("On exit", "fullscreenExitOutput", "What stays in the terminal", ["transcript", "resume-hint"]),
    row("Terminal cursor", "showHardwareCursor", "Use the terminal's own cursor in the editor"),
    row("Terminal progress", "terminal.showTerminalProgress", "Mark the tab as busy while the agent works"),
    row("Quiet start", "quietStartup", "Hide the start-up text, or show only its header", [false, true, "header"]),
    row("New projects", "defaultProjectTrust", "Whether to trust their settings and extensions", [
      "ask",
      "always",
      "never",
    ]),
    row("Version ping", "enableInstallTelemetry", "Report the version number once after an install or update"),
  ];
}

export function settingValue(settings: Settings, { key }: SettingRow): unknown {
  return key.split(".").reduce<unknown>((within, name) => Reflect.get(Object(within), name), settings);
}

export function settingPatch({ key }: SettingRow, value: Scalar): SettingsPatch {
  const [outer = key, inner] = key.split(".");
  return { [outer]: inner === undefined ? value : { [inner]: value } };
}
