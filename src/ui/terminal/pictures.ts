// Inline images. They lie over rows that are left blank for them, and are placed again whenever those rows move.

import { type Environment, envSetting } from "../../platform/environment.ts";

export type PictureProtocol = "kitty" | "iterm2";

/** In pixels. */
export type CellSize = { width: number; height: number };

export interface Picture {
  /** Base64 of our own encoding, so it holds nothing that could end the sequence. */
  png: string;
  pixelHeight: number;
  columns: number;
  rows: number;
}

/** The part of a picture that is on screen: `rows` of its rows from `firstRow`, with that one at `x`, `y`. */
export interface Placement {
  picture: Picture;
  x: number;
  y: number;
  firstRow: number;
  rows: number;
}

const KITTY_CHUNK = /.{1,4096}/g;
/** How many pictures the terminal is asked to keep. */
const MAX_STORED = 32;

export function detectPictureProtocol(env: Environment = process.env): PictureProtocol | undefined {
  const chosen = envSetting("IMAGE_PROTOCOL")?.toLowerCase();
  if (chosen === "kitty" || chosen === "iterm2") return chosen;
  if (chosen === "none" || env.TMUX || env.STY || env.ZELLIJ) return undefined;
  const terminal = `${env.TERM} ${env.TERM_PROGRAM} ${env.LC_TERMINAL}`;
  if (/kitty|ghostty/i.test(terminal)) return "kitty";
  return /iterm|wezterm/i.test(terminal) ? "iterm2" : undefined;
}

export class PicturePainter {
  readonly #protocol = detectPictureProtocol();
  /** Kitty's ids for the pictures that it has been sent, oldest first. */
  readonly #stored = new Map<Picture, number>();
  #nextId = 1;

  /** Takes all pictures off the screen. iTerm2's go when their rows are written over. */
  erase(): string {
    return this.#protocol === "kitty" ? kitty("a=d,d=a") : "";
  }

  /** Clearing the screen makes Kitty forget them. */
  forget(): void {
    this.#stored.clear();
  }

  /** To be written with the cursor at the placement's corner. */
  draw({ picture, firstRow, rows }: Placement): string {
    const { png, columns, pixelHeight } = picture;
    if (this.#protocol === "iterm2") {
      // It cannot crop, so a picture appears once all of it is in view.
      const size = `size=${Buffer.byteLength(png, "base64")};width=${columns};height=${rows}`;
      return rows === picture.rows ? `\x1b]1337;File=inline=1;${size}:${png}\x07` : "";
    }
    const upload = this.#stored.has(picture) ? "" : this.#store(picture);
    const pixels = (count: number): number => Math.round((count * pixelHeight) / picture.rows);
    const crop = `y=${pixels(firstRow)},h=${pixels(rows)}`;
    return upload + kitty(`a=p,i=${this.#stored.get(picture)},c=${columns},r=${rows},${crop},C=1`);
  }

  #store(picture: Picture): string {
    const id = this.#nextId++;
    this.#stored.set(picture, id);
    const chunks = picture.png.match(KITTY_CHUNK) ?? [];
    const sequences = chunks.map((chunk, index) => {
      const more = `m=${index < chunks.length - 1 ? 1 : 0}`;
      return kitty(index === 0 ? `a=t,f=100,i=${id},${more}` : more, chunk);
    });
    for (const [oldest, oldId] of this.#stored) {
      if (this.#stored.size <= MAX_STORED) break;
      this.#stored.delete(oldest);
      sequences.push(kitty(`a=d,d=I,i=${oldId}`));
    }
    return sequences.join("");
  }
}

/** `q=2` asks for no answer. */
function kitty(control: string, payload?: string): string {
  return `\x1b_G${control},q=2${payload ? `;${payload}` : ""}\x1b\\`;
}
