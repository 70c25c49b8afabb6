// Extensions' dialogs and notices as RPC records, for a client to show in its own way.

import type { JsonObject } from "../../../platform/json-file.ts";
import type { DialogOptions, ExtensionUI } from "../api/ui.ts";
import { createHeadlessUI } from "./headless-ui.ts";

export type UiRequest = { type: "extension_ui_request"; id: string; method: string } & JsonObject;

export class RpcUI {
  readonly ui: ExtensionUI;
  readonly #send: (request: UiRequest) => void;
  readonly #open = new Map<string, (response: JsonObject) => void>();
  #closed = false;

  constructor(send: (request: UiRequest) => void) {
    this.#send = send;
    this.ui = Object.assign(createHeadlessUI(), this.#dialogs(), this.#notices());
  }

  /** Takes an `extension_ui_response`. One for an unknown dialog is ignored. */
  respond(response: JsonObject): void {
    this.#open.get(String(response.id))?.(response.cancelled === true ? {} : response);
  }

  /** Dismisses every dialog, now and from now on, since the client can no longer answer. */
  close(): void {
    this.#closed = true;
    for (const settle of this.#open.values()) settle({});
  }

  #dialogs(): Partial<ExtensionUI> {
    const text = ({ value }: JsonObject): string | undefined => (typeof value === "string" ? value : undefined);
    return {
      select: async (title, options, dialog) => text(await this.#ask("select", { title, options }, dialog)),
      confirm: async (title, message, dialog) =>
        (await this.#ask("confirm", { title, message }, dialog)).confirmed === true,
      input: async (title, placeholder, dialog) => text(await this.#ask("input", { title, placeholder }, dialog)),
      editor: async (title, prefill) => text(await this.#ask("editor", { title, prefill })),
    };
  }

  #notices(): Partial<ExtensionUI> {
    return {
      notify: (message, notifyType) => this.#tell("notify", { message, notifyType }),
      setStatus: (statusKey, statusText) => this.#tell("setStatus", { statusKey, statusText }),
      setTitle: (title) => this.#tell("setTitle", { title }),
      setEditorText: (text) => this.#tell("set_editor_text", { text }),
      pasteToEditor: (text) => this.#tell("set_editor_text", { text }),
      setWidget: (widgetKey, widgetLines, options) => {
        if (widgetLines !== undefined && !Array.isArray(widgetLines)) return;
        this.#tell("setWidget", { widgetKey, widgetLines, widgetPlacement: options?.placement });
      },
    };
  }

  #tell(method: string, fields: JsonObject, id: string = crypto.randomUUID()): void {
    this.#send({ type: "extension_ui_request", id, method, ...fields });
  }

  /** The client's response, which is empty if the dialog was dismissed. */
  async #ask(method: string, fields: JsonObject, { signal, timeout }: DialogOptions = {}): Promise<JsonObject> {
    if (this.#closed || signal?.aborted) return {};
    const id = crypto.randomUUID();
    const { promise, resolve } = Promise.withResolvers<JsonObject>();
    const dismiss = (): void => resolve({});
    const timer = timeout ? setTimeout(dismiss, timeout) : undefined;
    signal?.addEventListener("abort", dismiss);
    this.#open.set(id, resolve);
    try {
      this.#tell(method, { ...fields, timeout }, id);
      return await promise;
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", dismiss);
      this.#open.delete(id);
    }
  }
}
