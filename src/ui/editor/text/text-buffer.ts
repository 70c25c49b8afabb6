const UNDO_LIMIT = 200;
const KILL_LIMIT = 60;

export interface Span {
  start: number;
  end: number;
}

interface State {
  text: string;
  cursor: number;
}

/** Text and a cursor, with undo and a kill ring. It knows nothing of keys or of the screen. */
export class TextBuffer {
  /** Text that was cut, newest first, as in Emacs and readline. */
  private kills: string[] = [];
  private undoStack: State[] = [];
  private state: State = { text: "", cursor: 0 };
  /** The step just taken, where the next one may continue it. */
  private last: "typing" | "kill" | "yank" | undefined;

  /** An atom is a span that is only ever crossed or deleted whole. */
  constructor(private readonly findAtoms: (text: string) => Span[] = () => []) {}

  get text(): string {
    return this.state.text;
  }

  get cursor(): number {
    return this.state.cursor;
  }

  get atoms(): Span[] {
    return this.findAtoms(this.text);
  }

  moveTo(offset: number): void {
    this.state = { text: this.text, cursor: this.reach(offset) };
    this.last = undefined;
  }

  /** Inserts what a key typed. Undo takes typing back a word at a time. */
  type(text: string): void {
    if (this.last !== "typing" || /^\s/.test(text)) this.remember();
    this.splice(this.cursor, this.cursor, text);
    this.last = "typing";
  }

  insert(text: string): void {
    this.remember();
    this.splice(this.cursor, this.cursor, text);
  }

  setText(text: string, cursor = text.length): void {
    if (text !== this.text) this.remember();
    this.state = { text, cursor };
    this.last = undefined;
  }

  /** Empties the buffer for good: undo does not bring the text back. */
  reset(): void {
    this.setText("");
    this.undoStack = [];
  }

  /** Deletes from the cursor to `offset`, and returns what was there. */
  deleteTo(offset: number): string {
    const target = this.reach(offset);
    const [start, end] = [Math.min(target, this.cursor), Math.max(target, this.cursor)];
    const deleted = this.text.slice(start, end);
    if (deleted === "") return "";
    this.remember();
    this.splice(start, end, "");
    return deleted;
  }

  killTo(offset: number): void {
    const continues = this.last === "kill";
    const isBackward = offset < this.cursor;
    const killed = this.deleteTo(offset);
    if (killed === "") return;
    // A run of cuts comes back in one piece.
    const earlier = (continues && this.kills.shift()) || "";
    this.kills = [isBackward ? killed + earlier : earlier + killed, ...this.kills].slice(0, KILL_LIMIT);
    this.last = "kill";
  }

  yank(): void {
    if (this.kills.length === 0) return;
    this.insert(this.kills[0] ?? "");
    this.last = "yank";
  }

  /** Straight after a yank, swaps what it inserted for the cut before. */
  yankPop(): void {
    if (this.last !== "yank") return;
    const start = this.cursor - (this.kills[0] ?? "").length;
    this.kills.push(...this.kills.splice(0, 1));
    this.splice(start, this.cursor, this.kills[0] ?? "");
    this.last = "yank";
  }

  undo(): void {
    this.state = this.undoStack.pop() ?? this.state;
    this.last = undefined;
  }

  /** Where a move towards `offset` ends: within the text, and past any atom that it enters. */
  private reach(offset: number): number {
    const target = Math.max(0, Math.min(offset, this.text.length));
    const atom = this.atoms.find(({ start, end }) => start < target && target < end);
    if (!atom) return target;
    return target < this.cursor ? atom.start : atom.end;
  }

  private splice(start: number, end: number, inserted: string): void {
    const text = this.text.slice(0, start) + inserted + this.text.slice(end);
    this.state = { text, cursor: start + inserted.length };
    this.last = undefined;
  }

  private remember(): void {
    this.undoStack.push(this.state);
    if (this.undoStack.length > UNDO_LIMIT) this.undoStack.shift();
  }
}
