// Every action that a key can be bound to. The ids are those of keybindings.json, which pi shares.

export interface Action {
  description: string;
  /** The defaults. A space separates the two keys of a chord. */
  keys: readonly string[];
}

const onWindows = process.platform === "win32";

function action(description: string, ...keys: string[]): Action {
  return { description, keys };
}

const general = {
  "app.palette": action("Open the command palette", "ctrl+x p"),
  "app.interrupt": action("Stop the agent; twice when idle, open the tree", "escape"),
  "app.clear": action("Stop the agent or clear the editor; twice, quit", "ctrl+c"),
  "app.exit": action("Quit, when the editor is empty", "ctrl+d"),
  "app.suspend": action("Suspend to the shell", ...(onWindows ? [] : ["ctrl+z"])),
  "app.model.select": action("Choose a model", "ctrl+l", "ctrl+x m"),
  "app.model.cycleForward": action("Next model", "ctrl+p"),
  "app.model.cycleBackward": action("Previous model", "ctrl+shift+p"),
  "app.thinking.select": action("Choose a thinking level", "ctrl+x t"),
  "app.thinking.cycle": action("Next thinking level", "shift+tab"),
  "app.thinking.save": action("Save the thinking level as the default"),
  "app.thinking.toggle": action("Fold or unfold thinking", "ctrl+t"),
  "app.tools.expand": action("Fold or unfold tool output", "ctrl+o"),
  "app.message.followUp": action("Queue a message for when the agent is done", "alt+enter"),
  "app.message.dequeue": action("Move queued messages back to the editor", "alt+up"),
  "app.message.copy": action("Copy the last answer", "ctrl+x y"),
  "app.history.search": action("Search earlier prompts", "ctrl+r"),
  "app.editor.external": action("Write in the external editor", "ctrl+g"),
  "app.clipboard.pasteImage": action("Paste an image or text", onWindows ? "alt+v" : "ctrl+v"),
  "app.session.new": action("Start a new session"),
  "app.session.resume": action("Resume a session"),
  "app.session.tree": action("Open the session tree"),
  "app.session.fork": action("Fork from an earlier prompt"),
};

const browsing = {
  "tui.altScreen.pageUp": action("Scroll a page up", "pageUp"),
  "tui.altScreen.pageDown": action("Scroll a page down", "pageDown"),
  "tui.altScreen.halfPageUp": action("Scroll half a page up"),
  "tui.altScreen.halfPageDown": action("Scroll half a page down"),
  "tui.altScreen.lineUp": action("Scroll a line up"),
  "tui.altScreen.lineDown": action("Scroll a line down"),
  "tui.altScreen.top": action("Scroll to the start", "ctrl+home"),
  "tui.altScreen.bottom": action("Scroll to the end", "ctrl+end"),
  "tui.altScreen.previousPrompt": action("Jump to the previous prompt", "ctrl+up", "ctrl+shift+up"),
  "tui.altScreen.nextPrompt": action("Jump to the next prompt", "ctrl+down", "ctrl+shift+down"),
  "tui.altScreen.search": action("Search the transcript", "ctrl+x f", "ctrl+shift+f"),
};

const searching = {
  "tui.altScreen.searchNext": action("Go to an older match", "up", "enter", "ctrl+p", "ctrl+g"),
  "tui.altScreen.searchPrevious": action("Go to a newer match", "down", "shift+enter", "ctrl+n", "ctrl+shift+g"),
  "tui.altScreen.searchClose": action("Close the search", "escape", "ctrl+c"),
};

const editing = {
  "tui.input.submit": action("Send", "enter"),
  "tui.input.newLine": action("New line", "shift+enter", "ctrl+j", "ctrl+enter"),
  "tui.input.tab": action("Complete", "tab"),
  "tui.editor.cursorUp": action("Up a row, or the previous prompt", "up"),
  "tui.editor.cursorDown": action("Down a row, or the next prompt", "down"),
  "tui.editor.cursorLeft": action("Left", "left", "ctrl+b"),
  "tui.editor.cursorRight": action("Right", "right", "ctrl+f"),
  "tui.editor.cursorWordLeft": action("A word left", "alt+left", "ctrl+left", "alt+b"),
  "tui.editor.cursorWordRight": action("A word right", "alt+right", "ctrl+right", "alt+f"),
  "tui.editor.cursorLineStart": action("Start of the line", "home", "ctrl+a"),
  "tui.editor.cursorLineEnd": action("End of the line", "end", "ctrl+e"),
  "tui.editor.jumpForward": action("Jump forward to a character", "ctrl+]"),
  "tui.editor.jumpBackward": action("Jump back to a character", "ctrl+alt+]"),
  "tui.editor.pageUp": action("A page up in the editor", "ctrl+pageUp"),
  "tui.editor.pageDown": action("A page down in the editor", "ctrl+pageDown"),
  "tui.editor.deleteCharBackward": action("Delete backward", "backspace", "shift+backspace"),
  "tui.editor.deleteCharForward": action("Delete forward", "delete", "ctrl+d"),
  "tui.editor.deleteWordBackward": action("Cut the word before", "ctrl+w", "alt+backspace", "ctrl+backspace"),
  "tui.editor.deleteWordForward": action("Cut the word after", "alt+d", "alt+delete"),
  "tui.editor.deleteToLineStart": action("Cut to the start of the line", "ctrl+u"),
  "tui.editor.deleteToLineEnd": action("Cut to the end of the line", "ctrl+k"),
  "tui.editor.yank": action("Paste the last cut", "ctrl+y"),
  "tui.editor.yankPop": action("Replace the paste with an earlier cut", "alt+y"),
  "tui.editor.undo": action("Undo", "ctrl+-"),
  "tui.editor.historyPrevious": action("Previous prompt"),
  "tui.editor.historyNext": action("Next prompt"),
};

const lists = {
  "tui.select.up": action("Up", "up"),
  "tui.select.down": action("Down", "down"),
  "tui.select.pageUp": action("A page up", "pageUp"),
  "tui.select.pageDown": action("A page down", "pageDown"),
  "tui.select.confirm": action("Choose", "enter"),
  "tui.select.cancel": action("Cancel", "escape", "ctrl+c"),
};

const sessions = {
  "app.session.togglePath": action("Show file paths", "ctrl+p"),
  "app.session.toggleSort": action("Change the order", "ctrl+s"),
  "app.session.toggleNamedFilter": action("Named sessions only", "ctrl+n"),
  "app.session.rename": action("Rename", "ctrl+r"),
  "app.session.delete": action("Delete", "ctrl+d"),
  "app.session.deleteNoninvasive": action("Delete, when the search is empty", "ctrl+backspace"),
};

const tree = {
  "app.tree.foldOrUp": action("Fold, or go to the branch above", "ctrl+left", "alt+left"),
  "app.tree.unfoldOrDown": action("Unfold, or go to the branch below", "ctrl+right", "alt+right"),
  "app.tree.editLabel": action("Label the entry", "shift+l"),
  "app.tree.toggleLabelTimestamp": action("Show when labels were set", "shift+t"),
  "app.tree.filter.cycleForward": action("Next filter", "ctrl+o"),
  "app.tree.filter.cycleBackward": action("Previous filter", "ctrl+shift+o"),
  "app.tree.filter.default": action("Show the conversation", "ctrl+d"),
  "app.tree.filter.noTools": action("Hide tools", "ctrl+t"),
  "app.tree.filter.userOnly": action("Prompts only", "ctrl+u"),
  "app.tree.filter.labeledOnly": action("Labelled entries only", "ctrl+l"),
  "app.tree.filter.all": action("Show everything", "ctrl+a"),
};

const models = {
  "app.models.save": action("Save the list", "ctrl+s"),
  "app.models.enableAll": action("Select all listed models", "ctrl+a"),
  "app.models.clearAll": action("Deselect all listed models", "ctrl+x"),
  "app.models.toggleProvider": action("Select or deselect the provider's models", "ctrl+p"),
  "app.models.reorderUp": action("Move up", "alt+up"),
  "app.models.reorderDown": action("Move down", "alt+down"),
};

export const ACTIONS = { ...general, ...browsing, ...searching, ...editing, ...lists, ...sessions, ...tree, ...models };

export type ActionId = keyof typeof ACTIONS;
export type AppActionId = keyof typeof general;

export function isActionId(id: string): id is ActionId {
  return Object.hasOwn(ACTIONS, id);
}

/** The keys of a table, with their type kept. */
export function idsOf<Id extends ActionId>(table: Partial<Record<Id, unknown>>): Id[] {
  return Object.keys(table) as Id[];
}

export const APP_ACTIONS = idsOf(general);
export const BROWSE_ACTIONS = idsOf(browsing);
export const EDITOR_ACTIONS = idsOf<ActionId>(editing);

export const ACTION_GROUPS: readonly { title: string; ids: readonly ActionId[] }[] = [
  { title: "General", ids: APP_ACTIONS },
  { title: "Transcript", ids: BROWSE_ACTIONS },
  { title: "While searching", ids: idsOf(searching) },
  { title: "Editor", ids: EDITOR_ACTIONS },
  { title: "Lists", ids: idsOf(lists) },
  { title: "In /resume", ids: idsOf(sessions) },
  { title: "In /tree", ids: idsOf(tree) },
  { title: "In /scoped-models", ids: idsOf(models) },
];
