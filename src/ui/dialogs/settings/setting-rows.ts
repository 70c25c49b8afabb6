// The settings that /settings offers. The rest are edited in settings.json.

import schema from "../../../../schemas/settings.schema.json";
import type { Settings, SettingsPatch } from "../../../runtime/config/settings.ts";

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

function valueAt(root: object, path: string): unknown {
  return path.split(".").reduce<unknown>((within, name) => Reflect.get(Object(within), name), root);
}

/** Without `values`, it has those of its schema, or is a switch. */
function row(label: string, key: SettingKey, description: string, values?: readonly Scalar[]): SettingRow {
  const choices = valueAt(schema, `properties.${key.replace(".", ".properties.")}.enum`) as Scalar[] | undefined;
  return { label, key, description, values: values ?? choices ?? [true, false] };
}

export function settingRows(themes: readonly string[]): SettingRow[] {
  return [
    row("Theme", "theme", "light/dark follows the terminal's background", ["light/dark", ...themes]),
    row("Steering messages", "steeringMode", "How many queued steering messages are sent at once"),
    row("Follow-up messages", "followUpMode", "How many queued follow-ups are sent at once"),
    row("Automatic compaction", "compaction.enabled", "Compact when the context window is nearly full"),
    row("Compaction method", "compaction.strategy", "Delete lines, or write a summary"),
    row("Automatic retry", "retry.enabled", "Try again after an overload or a dropped connection"),
    row("Transport", "transport", "For providers that offer a choice"),
    row("Fold thinking", "hideThinkingBlock", "Show a label in place of the model's reasoning"),
    row("Notifications", "terminal.notifications", "Notify you when a long run ends or needs an answer"),
    row("Double Escape", "doubleEscapeAction", "What pressing Escape twice opens"),
    row("Tree filter", "treeFilterMode", "The filter that /tree starts with"),
    row("Show images", "terminal.showImages", "Show images, if the terminal supports them"),
    row("Resize images", "images.autoResize", "Shrink large images to what providers accept"),
    row("Block images", "images.blockImages", "Never send an image to a model"),
    row("Skill commands", "enableSkillCommands", "Offer each skill as /skill:name"),
    row("Copy on select", "copyOnSelect", "Copy text as soon as the mouse has selected it"),
    row("Editor docking", "editorDocking", "Whether the editor scrolls away with the transcript"),
    row("Editor height", "editorMaxHeight", "Rows before the editor scrolls", [3, 6, 12, 20, 30]),
    row("Editor padding", "editorPaddingX", "Columns on each side of the editor", [0, 1, 2, 3]),
    row("Completion rows", "autocompleteMaxVisible", "Suggestions shown at once", [3, 5, 8, 12, 20]),
    row("Wheel step", "wheelScrollLines", "Rows scrolled by a notch of the wheel", [1, 2, 3, 5, 10]),
    row("Scrollbar", "fullscreenScrollbar", "auto shows it while you scroll"),
    row("On exit", "fullscreenExitOutput", "What stays in the terminal"),
    row("Terminal cursor", "showHardwareCursor", "Use the terminal's own cursor in the editor"),
    row("Terminal progress", "terminal.showTerminalProgress", "Mark the tab as busy while the agent works"),
    row("Quiet start", "quietStartup", "Hide the start-up text, or show only its header", [false, true, "header"]),
    row("New projects", "defaultProjectTrust", "Whether to trust their settings and extensions"),
    row("Version ping", "enableInstallTelemetry", "Report the version number once after an install or update"),
  ];
}

export function settingValue(settings: Settings, { key }: SettingRow): unknown {
  return valueAt(settings, key);
}

export function settingPatch({ key }: SettingRow, value: Scalar): SettingsPatch {
  const [outer = key, inner] = key.split(".");
  return { [outer]: inner === undefined ? value : { [inner]: value } };
}
