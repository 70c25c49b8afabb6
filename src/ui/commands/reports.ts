// The commands that only print.

import { join } from "node:path";
import changelog from "../../../CHANGELOG.md" with { type: "text" };
import { abbreviateHome } from "../../platform/paths.ts";
import type { App } from "../app/app.ts";
import { usableShortcuts } from "../app/input/extension-shortcuts.ts";
import { ACTION_GROUPS, ACTIONS, type ActionId } from "../keys/actions.ts";
import { formatKey } from "../keys/keybindings.ts";

const FIRST_KEYS = [
  "tui.input.newLine",
  "app.interrupt",
  "app.history.search",
  "app.tools.expand",
  "app.palette",
] as const;

function escapeMarkdown(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[\\`*_~|<[\]&]/g, "\\$&");
}

/** Rows whose first cell is empty are left out, and so is a table with no others. */
function table(title: string, rows: readonly (readonly string[])[]): string {
  const lines = rows.filter(([first]) => first).map((row) => `| ${row.map(escapeMarkdown).join(" | ")} |`);
  return lines.length > 0 ? `| ${title} |  |\n| - | - |\n${lines.join("\n")}\n\n` : "";
}

function showFromStart({ transcript, ui }: App, markdown: string): void {
  transcript.appendMarkdown(markdown);
  ui.screen.browse("lastBlock");
}

export function showHelp(app: App): void {
  const { keys } = app.ui;
  const basics = [
    ["@", "Refer to a file"],
    ["!", "Run a shell command"],
    ...FIRST_KEYS.map((id) => [keys.text(id), ACTIONS[id].description]),
  ];
  const commands = app.session.extensionHost.commands.map(({ name, argumentHint = "", description = "" }) => [
    `/${name} ${argumentHint}`,
    description,
  ]);
  const more = "/hotkeys lists every key. For anything else, ask: the agent can read atomic's manual.";
  showFromStart(app, table("Keys", basics) + table("Commands", commands) + more);
}

export function showChangelog(app: App): void {
  showFromStart(app, changelog);
}

export function showHotkeys(app: App): void {
  const { keys } = app.ui;
  const rowOf = (id: ActionId): string[] => [keys.keysOf(id).map(formatKey).join(", "), ACTIONS[id].description];
  const shortcuts = usableShortcuts(app).map(({ key, description = "" }) => [formatKey(key), description]);
  const tables = [
    ...ACTION_GROUPS.map(({ title, ids }) => table(title, ids.map(rowOf))),
    table("Extensions", shortcuts),
  ];
  const file = escapeMarkdown(abbreviateHome(join(app.session.agentDir, "keybindings.json")));
  showFromStart(app, `${tables.join("")}To change a key, edit ${file} as docs/keybindings.md describes.`);
}
