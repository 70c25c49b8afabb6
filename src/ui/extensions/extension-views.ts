import { messageOf } from "../../platform/errors.ts";
import { plural } from "../../platform/plural.ts";
import { sanitizeStyledRow } from "../../render/sanitize.ts";
import { wrap } from "../../render/text/wrap.ts";
import { Theme } from "../../render/theme/theme.ts";
import type { ThemeManager } from "../../render/theme/theme-manager.ts";
import type { EditorComponent, EditorFactory, FooterData, Tui } from "../../runtime/extensions/api/components.ts";
import type { ExtensionUI, TerminalInputHandler, WidgetContent } from "../../runtime/extensions/api/ui.ts";
import type { ExtensionHost } from "../../runtime/extensions/host.ts";
import type { InputQueue } from "../app/input/input-queue.ts";
import type { Dock } from "../dock/dock.ts";
import type { EditorSlot } from "../editor/editor-slot.ts";
import type { Screen } from "../screen/screen.ts";
import type { View } from "../screen/view.ts";
import type { InputEvent } from "../terminal/input-event.ts";
import { parseInput } from "../terminal/input-parser.ts";
import type { Terminal } from "../terminal/terminal.ts";
import type { Transcript } from "../transcript/transcript.ts";
import type { ViewContext } from "../widgets/view-context.ts";
import { showCustomDialog } from "./custom-dialog.ts";
import { transcriptRenderers } from "./drawings.ts";
import { adaptEditor, editorTheme } from "./editor-adapter.ts";
import { extensionKeybindings, setGlobals } from "./globals.ts";
import { createTui, type FacadeHost } from "./tui-facade.ts";
import { isElement, mount } from "./views/mount.ts";

export interface ExtensionViewHost extends ViewContext {
  terminal: Terminal;
  screen: Screen;
  transcript: Transcript;
  themes: ThemeManager;
  dock: Dock;
  editor: EditorSlot;
  footerData: FooterData;
  input: InputQueue;
  runAction(id: string): void;
  /** These three follow the session, which may be replaced. */
  extensions(): Pick<ExtensionHost, "renderers" | "reportStrayError">;
  cwd(): string;
  thinkingLevel(): string;
}

/** The part of `ctx.ui` that puts extensions' own components on the screen. */
type ViewCalls = Pick<
  ExtensionUI,
  | "custom"
  | "requestRender"
  | "onTerminalInput"
  | "theme"
  | "getAllThemes"
  | `set${"Widget" | "Header" | "Footer" | "HiddenThinkingLabel"}`
  | `setWorking${"Message" | "Visible" | "Indicator"}`
  | `${"get" | "set"}${"EditorComponent" | "Theme"}`
>;

const MAX_WIDGET_LINES = 10;

/** Holds what extensions have put on the screen, so that all of it can be taken off when they are unloaded. */
export class ExtensionViews {
  private readonly host: ExtensionViewHost & FacadeHost;
  private readonly tui: Tui;
  private readonly inputHandlers = new Set<TerminalInputHandler>();
  private lifetime = new AbortController();
  private editor: { factory: EditorFactory; component: EditorComponent } | undefined;

  constructor(host: ExtensionViewHost) {
    this.host = { ...host, changed: host.requestRender, failed: (error) => this.report(error) };
    this.tui = createTui(this.host, () => this.editor?.component, this.listen);
    setGlobals(host.theme, host.keys);
    host.transcript.renderers = transcriptRenderers(this.host);
  }

  /** Aborted when the extensions are unloaded. */
  get signal(): AbortSignal {
    return this.lifetime.signal;
  }

  /** To be spread into `ctx.ui`. A theme that an extension chooses lasts for this run, and is not saved. */
  calls(): ViewCalls {
    const { host, tui } = this;
    const { screen, dock, theme, themes, footerData } = host;
    return {
      theme,
      getAllThemes: () => themes.names().map((name) => ({ name, path: themes.pathOf(name) })),
      getTheme(name) {
        const palette = themes.find(name);
        return palette && new Theme(palette, theme.getColorMode());
      },
      setTheme(chosen) {
        const name = typeof chosen === "string" ? chosen : chosen.name;
        if (!name.split("/").every((part) => themes.find(part))) return { success: false, error: themes.unknown(name) };
        themes.select(name);
        return { success: true };
      },
      requestRender: screen.requestRender,
      custom: (factory, options) => {
        const signal = AbortSignal.any([this.signal, options?.signal ?? []].flat());
        return showCustomDialog(host, tui, factory, { ...options, signal });
      },
      setWidget: (key, content, options) => dock.setWidget(key, content && this.widget(content), options),
      setHeader: (factory) => this.setHeader(factory && mount(factory(tui, theme), host)),
      setFooter: (factory) => dock.setFooter(factory && mount(factory(tui, theme, footerData), host)),
      getEditorComponent: () => this.editor?.factory,
      setEditorComponent: (factory) => this.setEditor(factory),
      onTerminalInput: this.listen,
      setWorkingMessage: (message) => screen.status.customize({ message }),
      setWorkingVisible: (visible) => screen.status.customize({ hidden: !visible }),
      setWorkingIndicator: (indicator) => screen.status.customize({ indicator }),
      setHiddenThinkingLabel: (label) => this.setHiddenThinkingLabel(label),
    };
  }

  /** What is left of an event once extensions have seen it: itself, nothing, or what they put in its place. */
  filterInput(event: InputEvent): InputEvent[] {
    if (event.type === "mouse") return [event];
    let data = event.raw;
    for (const handler of [...this.inputHandlers]) {
      try {
        const verdict = handler(data);
        if (verdict?.consume) return [];
        data = verdict?.data ?? data;
      } catch (error) {
        this.inputHandlers.delete(handler);
        this.report(error);
      }
    }
    return data === event.raw ? [event] : parseInput(data);
  }

  /** Takes everything of the extensions' off the screen. */
  reset(): void {
    const { screen, dock } = this.host;
    this.lifetime.abort();
    this.lifetime = new AbortController();
    this.inputHandlers.clear();
    this.setHeader(undefined);
    this.setEditor(undefined);
    this.setHiddenThinkingLabel(undefined);
    dock.clearExtensionViews();
    screen.overlays.close();
    screen.status.customize({ message: undefined, hidden: false, indicator: undefined });
  }

  private widget(content: WidgetContent): View {
    const { theme } = this.host;
    if (typeof content === "function") return mount(content(this.tui, theme), this.host);
    if (isElement(content)) return mount(content, this.host);
    const lines = content.slice(0, MAX_WIDGET_LINES).flatMap((line) => String(line).split("\n").map(sanitizeStyledRow));
    const hidden = content.length - MAX_WIDGET_LINES;
    if (hidden > 0) lines.push(theme.fg("dim", `… ${plural(hidden, "more line")}`));
    return {
      isCached: true,
      render: (width) => lines.flatMap((line) => wrap(line, width - 2)).map((row) => ` ${row}`),
    };
  }

  private setHeader(view: View | undefined): void {
    const { transcript } = this.host;
    transcript.extensionHeader?.dispose?.();
    transcript.extensionHeader = view;
    transcript.refresh();
  }

  private setHiddenThinkingLabel(label: string | undefined): void {
    this.host.transcript.hiddenThinkingLabel = label;
    this.host.transcript.refresh();
  }

  private setEditor(factory: EditorFactory | undefined): void {
    const { editor, theme, screen } = this.host;
    const chosen = factory && { factory, component: factory(this.tui, editorTheme(theme), extensionKeybindings) };
    this.editor = chosen;
    // With a broken editor nothing could be typed, not even /reload.
    const failed = (error: unknown): void => {
      this.report(error);
      queueMicrotask(() => this.editor === chosen && this.setEditor(undefined));
    };
    editor.replace(chosen && adaptEditor(chosen.component, { ...this.host, failed }));
    screen.requestRender();
  }

  private readonly listen = (handler: TerminalInputHandler): (() => void) => {
    this.inputHandlers.add(handler);
    return () => this.inputHandlers.delete(handler);
  };

  /** A report adds to the transcript, which must wait until the frame is done. */
  private report(error: unknown): void {
    queueMicrotask(() => {
      if (this.host.extensions().reportStrayError(error, "render")) return;
      this.host.transcript.notice("error", `An extension's view failed: ${messageOf(error)}`);
    });
  }
}
