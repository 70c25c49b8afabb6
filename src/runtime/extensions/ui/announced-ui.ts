import type { ExtensionEvent, UiPrompt } from "../api/events.ts";
import type { ExtensionUI } from "../api/ui.ts";
import { extend } from "../delegate.ts";

export type PromptEvent = ExtensionEvent<"ui_prompt_start" | "ui_prompt_end">;

/** The same UI, but it tells when the user is being waited for. Prompts that overlap count as one. */
export function announcePrompts(ui: ExtensionUI, announce: (event: PromptEvent) => void): ExtensionUI {
  let open = 0;
  let outermost: UiPrompt;
  async function prompt<Answer>(
    kind: UiPrompt["kind"],
    title: string | undefined,
    ask: () => Promise<Answer>,
  ): Promise<Answer> {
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
    select: (title, ...rest) => prompt("select", title, () => ui.select(title, ...rest)),
    confirm: (title, ...rest) => prompt("confirm", title, () => ui.confirm(title, ...rest)),
    input: (title, ...rest) => prompt("input", title, () => ui.input(title, ...rest)),
    editor: (title, ...rest) => prompt("editor", title, () => ui.editor(title, ...rest)),
    custom: (factory, options) => prompt("custom", undefined, () => ui.custom(factory, options)),
  });
}
