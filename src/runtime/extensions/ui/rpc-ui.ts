// Extensions' dialogs and notices as RPC records, for a client to show in its own way.

import { abortable } from "../../../platform/concurrency.ts";
import type { JsonObject } from "../../../platform/json-file.ts";
import type { DialogOptions, ExtensionUI } from "../api/ui.ts";
import { extend } from "../delegate.ts";
import { createHeadlessUI } from "./headless-ui.ts";

export type UiRequest = { type: "extension_ui_request"; id: string; method: string } & JsonObject;

const textIn = ({ value }: JsonObject): string | undefined => (typeof value === "string" ? value : undefined);

export class RpcUI {
  readonly ui: ExtensionUI = extend<ExtensionUI, Partial<ExtensionUI>>(createHeadlessUI(), {
    select: async (title, options, dialog) => textIn(await this.ask("select", { title, options }, dialog)),
    confirm: async (title, message, dialog) =>
      (await this.ask("confirm", { title, message }, dialog)).confirmed === true,
    input: async (title, placeholder, dialog) => textIn(await this.ask("input", { title, placeholder }, dialog)),
    editor: async (title, prefill) => textIn(await this.ask("editor", { title, prefill })),
    notify: (message, notifyType) => this.tell("notify", { message, notifyType }),
    setStatus: (statusKey, statusText) => this.tell("setStatus", { statusKey, statusText }),
    setTitle: (title) => this.tell("setTitle", { title }),
    setEditorText: (text) => this.tell("set_editor_text", { text }),
    pasteToEditor: (text) => this.tell("set_editor_text", { text }),
    setWidget: (widgetKey, widgetLines, options) => {
      if (widgetLines !== undefined && !Array.isArray(widgetLines)) return;
      this.tell("setWidget", { widgetKey, widgetLines, widgetPlacement: options?.placement });
    },
  });
  private readonly open = new Map<string, (response: JsonObject) => void>();
  private closed = false;

  constructor(private readonly send: (request: UiRequest) => void) {}

  /** Takes an `extension_ui_response`. One for an unknown dialog is ignored. */
  respond(response: JsonObject): void {
    this.open.get(String(response.id))?.(response.cancelled === true ? {} : response);
  }

  /** Dismisses every dialog, now and from now on, since the client can no longer answer. */
  close(): void {
    this.closed = true;
    for (const settle of this.open.values()) settle({});
  }

  private tell(method: string, fields: JsonObject, id: string = crypto.randomUUID()): void {
    this.send({ type: "extension_ui_request", id, method, ...fields });
  }

  /** The client's response, which is empty if the dialog was dismissed. */
  private async ask(method: string, fields: JsonObject, { signal, timeout }: DialogOptions = {}): Promise<JsonObject> {
    if (this.closed || signal?.aborted) return {};
    const id = crypto.randomUUID();
    const { promise, resolve } = Promise.withResolvers<JsonObject>();
    const timer = timeout ? setTimeout(resolve, timeout, {}) : undefined;
    this.open.set(id, resolve);
    this.tell(method, { ...fields, timeout }, id);
    const response = await abortable(promise, signal).catch(() => ({}));
    clearTimeout(timer);
    this.open.delete(id);
    return response;
  }
}
