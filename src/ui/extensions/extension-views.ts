import { messageOf } from "../../platform/errors.ts";
import type { ThemeManager } from "../../render/theme/theme-manager.ts";
import type { EditorComponent, EditorFactory, FooterData } from "../../runtime/extensions/api/components.ts";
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
import { type ThemeCalls, themeCalls } from "./theme-calls.ts";
import { TuiFacade } from "./tui-facade.ts";
import { linesWidget } from "./views/lines-widget.ts";
import { isElement, mount } from "./views/mount.ts";
import type { MountContext } from "./views/mount-context.ts";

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
export type ViewCalls = ThemeCalls &
  Pick<
    ExtensionUI,
    | "custom"
    | "requestRender"
    | "onTerminalInput"
    | `set${"Widget" | "Header" | "Footer" | "HiddenThinkingLabel"}`
    | `setWorking${"Message" | "Visible" | "Indicator"}`
    | `${"get" | "set"}EditorComponent`
  >;

/** Holds what extensions have put on the screen, so that all of it can be taken off when they are unloaded. */
export class ExtensionViews {
  readonly #host: ExtensionViewHost;
  readonly #context: MountContext;
  readonly #tui: TuiFacade;
  readonly #inputHandlers = new Set<TerminalInputHandler>();
  #lifetime = new AbortController();
  #header: View | undefined;
  #editor: { factory: EditorFactory; component: EditorComponent } | undefined;

  constructor(host: ExtensionViewHost) {
    const { theme, keys } = host;
    this.#host = host;
    this.#context = { ...host, changed: host.requestRender, failed: (error) => this.#report(error) };
    this.#tui = new TuiFacade({
      ...host,
      context: this.#context,
      editorComponent: () => this.#editor?.component,
      onTerminalInput: (handler) => this.#listen(handler),
    });
    setGlobals(theme, keys);
    host.transcript.setRenderers(
      transcriptRenderers({
        renderers: () => host.extensions().renderers,
        mountContext: (changed) => ({ ...this.#context, changed }),
        cwd: host.cwd,
        keyText: (action) => keys.text(action),
      }),
    );
  }

  /** Aborted when the extensions are unloaded. */
  get signal(): AbortSignal {
    return this.#lifetime.signal;
  }

  /** To be spread into `ctx.ui`. */
  calls(): ViewCalls {
    const { screen, transcript, dock, theme, themes, footerData, input } = this.#host;
    const [tui, context] = [this.#tui, this.#context];
    return {
      ...themeCalls(theme, themes),
      requestRender: screen.requestRender,
      custom: (factory, options) =>
        showCustomDialog(
          { tui, dock, context, hold: (work) => input.hold(work), signal: this.#lifetime.signal },
          factory,
          options,
        ),
      setWidget: (key, content, options) => dock.setWidget(key, content && this.#widget(content), options),
      setHeader: (factory) => this.#setHeader(factory && mount(factory(tui, theme), context)),
      setFooter: (factory) => dock.setFooter(factory && mount(factory(tui, theme, footerData), context)),
      getEditorComponent: () => this.#editor?.factory,
      setEditorComponent: (factory) => this.#setEditor(factory),
      onTerminalInput: (handler) => this.#listen(handler),
      setWorkingMessage: (message) => screen.status.customize({ message }),
      setWorkingVisible: (visible) => screen.status.customize({ hidden: !visible }),
      setWorkingIndicator: (indicator) => screen.status.customize({ indicator }),
      setHiddenThinkingLabel: (label) => transcript.setHiddenThinkingLabel(label),
    };
  }

  /** What is left of an event once extensions have seen it: itself, nothing, or what they put in its place. */
  filterInput(event: InputEvent): InputEvent[] {
    if (event.type === "mouse") return [event];
    let data = event.raw;
    for (const handler of [...this.#inputHandlers]) {
      try {
        const verdict = handler(data);
        if (verdict?.consume) return [];
        data = verdict?.data ?? data;
      } catch (error) {
        this.#inputHandlers.delete(handler);
        this.#report(error);
      }
    }
    return data === event.raw ? [event] : parseInput(data);
  }

  /** Takes everything of the extensions' off the screen. */
  reset(): void {
    const { screen, transcript, dock } = this.#host;
    this.#lifetime.abort();
    this.#lifetime = new AbortController();
    this.#inputHandlers.clear();
    this.#tui.hideAllOverlays();
    this.#setHeader(undefined);
    this.#setEditor(undefined);
    dock.clearExtensionViews();
    screen.status.customize({ message: undefined, hidden: false, indicator: undefined });
    transcript.setHiddenThinkingLabel(undefined);
  }

  #widget(content: WidgetContent): View {
    const { theme } = this.#host;
    if (typeof content === "function") return mount(content(this.#tui, theme), this.#context);
    return isElement(content) ? mount(content, this.#context) : linesWidget(content, theme);
  }

  #setHeader(view: View | undefined): void {
    this.#header?.dispose?.();
    this.#header = view;
    this.#host.transcript.replaceHeader(view);
  }

  #setEditor(factory: EditorFactory | undefined): void {
    const { editor, theme, keys, runAction, thinkingLevel, screen } = this.#host;
    this.#editor = factory && { factory, component: factory(this.#tui, editorTheme(theme), extensionKeybindings) };
    const chosen = this.#editor;
    // With a broken editor nothing could be typed, not even /reload.
    const failed = (error: unknown): void => {
      this.#report(error);
      queueMicrotask(() => this.#editor === chosen && this.#setEditor(undefined));
    };
    const host = {
      keys,
      runAction,
      submit: (text: string) => editor.submit(text),
      borderColor: (text: string) => theme.getThinkingBorderColor(thinkingLevel())(text),
    };
    editor.replace(chosen && adaptEditor(chosen.component, host, { ...this.#context, failed }));
    screen.requestRender();
  }

  #listen(handler: TerminalInputHandler): () => void {
    this.#inputHandlers.add(handler);
    return () => this.#inputHandlers.delete(handler);
  }

  /** A report adds to the transcript, which must wait until the frame is done. */
  #report(error: unknown): void {
    queueMicrotask(() => {
      if (this.#host.extensions().reportStrayError(error, "render")) return;
      this.#host.transcript.notice("error", `An extension's view failed: ${messageOf(error)}`);
    });
  }
}
