// The commands that only print.

import { join } from "node:path";
import changelog from "../../../CHANGELOG.md" with { type: "text" };
import { abbreviateHome } from "../../platform/paths.ts";
import type { App } from "../app/app.ts";
import { usableShortcuts } from "../app/input/extension-shortcuts.ts";
import { ACTION_GROUPS, ACTIONS } from "../keys/actions.ts";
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

function table(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  const cells = [headings, headings.map(() => "-"), ...rows.map((row) => row.map(escapeMarkdown))];
  return cells.map((row) => `| ${row.join(" | ")} |`).join("\n");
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
  showFromStart(
    app,
    [
      table(
        ["Keys", ""],
        basics.filter(([key]) => key),
      ),
      table(["Commands", ""], commands),
      more,
    ].join("\n\n"),
  );
}

export function showChangelog(app: App): void {
  showFromStart(app, changelog);
}

export function showHotkeys(app: App): void {
  const { keys } = app.ui;
  const shortcuts = usableShortcuts(app.session.extensionHost.registry.shortcuts, keys);
  const groups = [
    ...ACTION_GROUPS.map(({ title, ids }) => ({
      title,
      rows: ids.map((id) => [keys.keysOf(id).map(formatKey).join(", "), ACTIONS[id].description]),
    })),
    { title: "Extensions", rows: shortcuts.map(({ key, description = "" }) => [formatKey(key), description]) },
  ];
  const tables = groups
    .map(({ title, rows }) => ({ title, rows: rows.filter(([bound]) => bound) }))
    .filter(({ rows }) => rows.length > 0)
    .map(({ title, rows }) => table([title, ""], rows));
  const file = escapeMarkdown(abbreviateHome(join(app.session.agentDir, "keybindings.json")));
  showFromStart(app, [...tables, `To change a key, edit ${file} as docs/keybindings.md describes.`].join("\n\n"));
}
