import { type Diagnostic, messageOf } from "../../platform/errors.ts";
import { readJsonObject } from "../../platform/json-file.ts";
import { normalizeKey } from "../terminal/input-event.ts";
import { ACTIONS, type ActionId, idsOf, isActionId } from "./actions.ts";

/** The ids of pi's early files that are not simply today's id without its prefix. */
const RENAMED: Record<string, ActionId> = {
  selectUp: "tui.select.up",
  selectDown: "tui.select.down",
  selectPageUp: "tui.select.pageUp",
  selectPageDown: "tui.select.pageDown",
  selectConfirm: "tui.select.confirm",
  selectCancel: "tui.select.cancel",
  cycleThinkingLevel: "app.thinking.cycle",
  cycleModelForward: "app.model.cycleForward",
  cycleModelBackward: "app.model.cycleBackward",
  selectModel: "app.model.select",
  expandTools: "app.tools.expand",
  toggleThinking: "app.thinking.toggle",
  externalEditor: "app.editor.external",
  newSession: "app.session.new",
  pageUp: "tui.editor.pageUp",
  pageDown: "tui.editor.pageDown",
  treeFoldOrUp: "app.tree.foldOrUp",
  treeUnfoldOrDown: "app.tree.unfoldOrDown",
  toggleSessionPath: "app.session.togglePath",
  toggleSessionSort: "app.session.toggleSort",
  toggleSessionNamedFilter: "app.session.toggleNamedFilter",
  renameSession: "app.session.rename",
  deleteSession: "app.session.delete",
  deleteSessionNoninvasive: "app.session.deleteNoninvasive",
};

/** Accepted so that pi's files load quietly, though their keys are fixed here. */
const IGNORED = /^(\$schema|copy|tui\.input\.copy)$/;

/** Whatever is wrong in the file is reported, and keeps its default. */
export function readKeybindingsFile(path: string): { overrides: Map<ActionId, string[]>; diagnostics: Diagnostic[] } {
  const overrides = new Map<ActionId, string[]>();
  const diagnostics: Diagnostic[] = [];
  const warn = (message: string): void => void diagnostics.push({ type: "warning", path, message });
  try {
    for (const [name, value] of Object.entries(readJsonObject(path, { comments: true }) ?? {})) {
      if (IGNORED.test(name)) continue;
      const id = actionNamed(name);
      const keys = [value].flat().map((key) => (typeof key === "string" ? normalizeChord(key) : undefined));
      if (!id) warn(`"${name}" is not an action. docs/keybindings.md lists them.`);
      else if (keys.every((key) => key !== undefined)) overrides.set(id, keys);
      else warn(`${name}: ${JSON.stringify(value)} is not a key. Write keys like "ctrl+shift+p" or "ctrl+x m".`);
    }
  } catch (error) {
    warn(messageOf(error));
  }
  return { overrides, diagnostics };
}

function actionNamed(name: string): ActionId | undefined {
  if (isActionId(name)) return name;
  if (Object.hasOwn(RENAMED, name)) return RENAMED[name];
  const folded = name.toLowerCase();
  return idsOf(ACTIONS).find((id) => `.${id.toLowerCase()}`.endsWith(`.${folded}`));
}

/** One key, or the two of a chord, as the terminal's input names them. */
export function normalizeChord(chord: string): string | undefined {
  const keys = chord
    .trim()
    .replace(/(?<=\w) *\+ *(?=\S)/g, "+")
    .split(/\s+/)
    .map(normalizeKey);
  return keys.length <= 2 && keys.every((key) => key !== undefined) ? keys.join(" ") : undefined;
}
