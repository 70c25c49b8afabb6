import { idsOf } from "../../keys/actions.ts";
import { graphemeAfter, graphemeBefore, lineEnd, lineStart, wordAfter, wordBefore } from "./boundaries.ts";
import type { TextBuffer } from "./text-buffer.ts";

type Motion = (text: string, offset: number) => number;
type Edit = (buffer: TextBuffer) => void;

function over(motion: Motion, verb: "moveTo" | "deleteTo" | "killTo"): Edit {
  return (buffer) => buffer[verb](motion(buffer.text, buffer.cursor));
}

/** At the edge of a line already, a cut takes the line break. */
const cutStart: Motion = (text, offset) => Math.min(lineStart(text, offset), offset - 1);
const cutEnd: Motion = (text, offset) => Math.max(lineEnd(text, offset), offset + 1);

/** The actions that need no knowledge of how the text is wrapped. */
export const EDITS = {
  "tui.editor.cursorLeft": over(graphemeBefore, "moveTo"),
  "tui.editor.cursorRight": over(graphemeAfter, "moveTo"),
  "tui.editor.cursorWordLeft": over(wordBefore, "moveTo"),
  "tui.editor.cursorWordRight": over(wordAfter, "moveTo"),
  "tui.editor.cursorLineStart": over(lineStart, "moveTo"),
  "tui.editor.cursorLineEnd": over(lineEnd, "moveTo"),
  "tui.editor.deleteCharBackward": over(graphemeBefore, "deleteTo"),
  "tui.editor.deleteCharForward": over(graphemeAfter, "deleteTo"),
  "tui.editor.deleteWordBackward": over(wordBefore, "killTo"),
  "tui.editor.deleteWordForward": over(wordAfter, "killTo"),
  "tui.editor.deleteToLineStart": over(cutStart, "killTo"),
  "tui.editor.deleteToLineEnd": over(cutEnd, "killTo"),
  "tui.editor.yank": (buffer) => buffer.yank(),
  "tui.editor.yankPop": (buffer) => buffer.yankPop(),
  "tui.editor.undo": (buffer) => buffer.undo(),
} satisfies Record<string, Edit>;

export const EDIT_ACTIONS = idsOf(EDITS);
