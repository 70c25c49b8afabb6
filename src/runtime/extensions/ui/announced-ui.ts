import type { ExtensionEvent, UiPrompt } from "../api/events.ts";
import type { ExtensionUI } from "../api/ui.ts";
import { extend } from "../delegate.ts";

type PromptEvent = ExtensionEvent<"ui_prompt_start" | "ui_prompt_end">;

/** The same UI, but it tells when the user is being waited for. Prompts that overlap count as one. */
export function announcePrompts(ui: ExtensionUI, announce: (event: PromptEvent) => void): ExtensionUI {
  let open = 0;
  let outermost: UiPrompt;
  async function prompt<Answer>(kind: UiPrompt["kind"], ask: () => Promise<Answer>, title?: string): Promise<Answer> {
    if (open++ === 0) {
      outermost = { reason: "ui_prompt", kind, title };
      announce({ type: "ui_prompt_start", ...outermost });
    }
    try {
      return await ask();
    } finally {
      if (--open === 0) announce({ type: "ui_prompt_end", ...outermost });
    }
  }
  return extend<ExtensionUI, Partial<ExtensionUI>>(ui, {
    select: (title, ...rest) => prompt("select", () => ui.select(title, ...rest), title),
    confirm: (title, ...rest) => prompt("confirm", () => ui.confirm(title, ...rest), title),
    input: (title, ...rest) => prompt("input", () => ui.input(title, ...rest), title),
    editor: (title, ...rest) => prompt("editor", () => ui.editor(title, ...rest), title),
    custom: (factory, options) => prompt("custom", () => ui.custom(factory, options)),
  });
}
