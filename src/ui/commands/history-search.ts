import { promptsIn } from "../../runtime/session/catalog/search.ts";
import type { App } from "../app/app.ts";
import { type PickerItem, pick } from "../dialogs/choice.tsx";
import { excerpt } from "../widgets/excerpt.ts";

const SEARCHED_SESSIONS = 100;

/** Offers the editor's history at once, and then the prompts of this folder's latest sessions. */
export async function searchHistory({ ui, editor, runtime }: App): Promise<void> {
  const { history } = editor;
  const itemsOf = (prompts: readonly string[]): PickerItem<string>[] =>
    [...new Set(prompts)].filter(Boolean).map((text) => ({ value: text, label: excerpt(text), keywords: "" }));
  const stored = async (): Promise<string[]> => {
    const sessions = await runtime.store.list("project");
    return promptsIn(sessions.sort((a, b) => +b.modified - +a.modified).slice(0, SEARCHED_SESSIONS));
  };
  const all = stored()
    .catch(() => [])
    .then((prompts) => itemsOf([...history, ...prompts]));
  const text = await pick(ui, { title: "Earlier prompts", items: itemsOf(history), later: [all], empty: "None yet." });
  if (text === undefined) return;
  // The draft goes into the history, so that it is not lost.
  const chosen = editor.expand(text);
  editor.take();
  editor.restore(chosen);
}
