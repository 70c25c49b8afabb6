// Stands in for Ink's `Output` in the binary. Ink's own builds an object for every cell of every frame, which is
// most of what a key costs. This one joins whole strings, and cuts them only where boxes overlap or clip.

import { OpenStyles } from "../../src/render/text/open-styles.ts";
import { padEnd, sliceColumns, textWidth } from "../../src/render/text/width.ts";

interface Clip {
  x1: number;
  x2: number;
  y1: number;
  y2: number;
}

type Transformer = (line: string, index: number) => string;

export default class Output {
  readonly height: number;
  readonly #rows: string[];
  readonly #clips: Clip[];
  #clip: Clip;

  constructor({ height }: { width: number; height: number }) {
    this.height = height;
    this.#rows = Array(height).fill("");
    this.#clips = [];
    this.#clip = { x1: 0, x2: Number.POSITIVE_INFINITY, y1: 0, y2: height };
  }

  clip({ x1 = 0, x2 = Number.POSITIVE_INFINITY, y1 = 0, y2 = this.height }: Partial<Clip>): void {
    const outer = this.#clip;
    this.#clips.push(outer);
    this.#clip = {
      x1: Math.max(x1, outer.x1),
      x2: Math.min(x2, outer.x2),
      y1: Math.max(y1, outer.y1),
      y2: Math.min(y2, outer.y2),
    };
  }

  unclip(): void {
    this.#clip = this.#clips.pop() ?? this.#clip;
  }

  write(x: number, y: number, text: string, { transformers }: { transformers: Transformer[] }): void {
    const { x1, x2, y1, y2 } = this.#clip;
    const styles = new OpenStyles();
    for (const [index, part] of text.split("\n").entries()) {
      const { opening } = styles;
      styles.read(part);
      if (y + index < y1 || y + index >= y2) continue;
      const line = transformers.reduce((drawn, transform) => transform(drawn, index), opening + part + styles.closing);
      const whole = x >= x1 && x + textWidth(line) <= x2;
      this.#place(Math.max(x, x1), y + index, whole ? line : sliceColumns(line, Math.max(0, x1 - x), x2 - x));
    }
  }

  get(): { output: string; height: number } {
    return { output: this.#rows.map((row) => row.trimEnd()).join("\n"), height: this.height };
  }

  #place(x: number, y: number, line: string): void {
    const row = this.#rows[y];
    if (row === undefined || line === "") return;
    this.#rows[y] =
      textWidth(row) <= x
        ? padEnd(row, x) + line
        : sliceColumns(row, 0, x) + line + sliceColumns(row, x + textWidth(line));
  }
}
