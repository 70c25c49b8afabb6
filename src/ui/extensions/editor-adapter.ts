import type { Paint, Theme } from "../../render/theme/theme.ts";
import type { EditorComponent, EditorTheme } from "../../runtime/extensions/api/components.ts";
import type { Editor } from "../editor/editor.ts";
import type { EditorSlot } from "../editor/editor-slot.ts";
import { keepCaretInView } from "../screen/caret.ts";
import { pasteEvent } from "../terminal/input-event.ts";
import { keyOf } from "../terminal/input-parser.ts";
import { ComponentView } from "./views/component-view.ts";
import type { MountContext } from "./views/mount-context.ts";

/** An editor sees these before the application does, so that a modal one can keep Escape for itself. */
const OFFERED_FIRST = ["app.interrupt", "app.exit"] as const;

interface EditorHost extends MountContext {
  editor: EditorSlot;
  runAction(id: string): void;
  thinkingLevel(): string;
}

export function editorTheme(theme: Theme): EditorTheme {
  const accent: Paint = (text) => theme.fg("accent", text);
  const muted: Paint = (text) => theme.fg("muted", text);
  return {
    borderColor: (text) => theme.fg("borderMuted", text),
    selectList: { selectedPrefix: accent, selectedText: accent, description: muted, scrollInfo: muted, noMatch: muted },
  };
}

/** Puts an extension's editor behind the interface that ours has. */
export function adaptEditor(component: EditorComponent, host: EditorHost): Editor {
  const view = new ComponentView(component, host);
  const passesKeysOn = "onAppKey" in component;
  component.onSubmit = (text) => host.editor.submit(text);
  component.borderColor &&= (text) => host.theme.getThinkingBorderColor(host.thinkingLevel())(text);
  component.onAppKey = (data) => {
    const action = host.keys.find(keyOf(data) ?? "", OFFERED_FIRST);
    if (!action || (action === "app.exit" && component.getText() !== "")) return false;
    host.runAction(action);
    return true;
  };

  const change = (call: () => void): void => {
    view.attempt(call);
    host.changed();
  };
  return {
    render: (width, maxRows) => keepCaretInView(view.render(width), maxRows),
    handleInput: (event) => view.handleInput(event),
    setFocused: (focused) => view.setFocused(focused),
    dispose: () => view.dispose(),
    claims: ({ key }) => passesKeysOn && host.keys.find(key, OFFERED_FIRST) !== undefined,
    getText: () => view.attempt(() => component.getExpandedText?.() ?? component.getText()) ?? "",
    setText: (text) => change(() => component.setText(text)),
    insertText: (text) =>
      change(() =>
        component.insertTextAtCursor ? component.insertTextAtCursor(text) : view.handleInput(pasteEvent(text)),
      ),
    addToHistory: (text) => change(() => component.addToHistory?.(text)),
    setCompletions: (provider) => change(() => component.setAutocompleteProvider?.(provider)),
  };
}
