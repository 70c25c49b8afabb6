// Large pastes and images stand in the editor as short markers, and are put back when the text is sent.

import { type ImageContent, textOf, type UserMessage } from "../../providers/messages.ts";
import { formatCount } from "../../render/format.ts";
import type { Span } from "./text/text-buffer.ts";

const INLINE_LINE_LIMIT = 10;
const INLINE_CHARACTER_LIMIT = 1_000;
/** A draft that comes back is there to be edited, so only a huge one is folded. */
const RESTORED_CHARACTER_LIMIT = 20_000;
/** Markers outlive their prompt, in the history and the kill ring, until this much newer content is held. */
const RETAINED_CHARACTERS = 64 * 1024 * 1024;

const MARKER = /\[(?:paste|image) #\d+[^\]\n]*\]/g;
const IMAGE_MARKER = /\[image #\d+\]/g;

export interface Draft {
  text: string;
  images: ImageContent[];
}

export function draftOf({ content }: Pick<UserMessage, "content">): Draft {
  const images = typeof content === "string" ? [] : content.filter((block) => block.type === "image");
  return { text: textOf(content), images };
}

export class Attachments {
  /** By marker, oldest first. */
  readonly #held = new Map<string, string | ImageContent>();
  readonly #counts = { paste: 0, image: 0 };

  /** What to insert for pasted text: the text itself, or a marker if it is large. */
  fold(text: string): string {
    const lines = text.trimEnd().split("\n").length;
    if (lines <= INLINE_LINE_LIMIT && text.length <= INLINE_CHARACTER_LIMIT) return text;
    const size = lines > 1 ? `${lines} lines` : `${formatCount(text.length)} characters`;
    return this.#hold(`[paste #${++this.#counts.paste} · ${size}]`, text);
  }

  attach(image: ImageContent): string {
    return this.#hold(`[image #${++this.#counts.image}]`, image);
  }

  spansIn(text: string): Span[] {
    return this.#markersIn(text).map(({ 0: marker, index }) => ({ start: index, end: index + marker.length }));
  }

  /** The text with its pastes in full. An image's marker stays, so that the prompt can refer to it. */
  expand(text: string): Draft {
    const held = new Set(this.#markersIn(text).map(([marker]) => this.#held.get(marker)));
    return {
      text: text.replace(MARKER, (marker) => {
        const content = this.#held.get(marker);
        return typeof content === "string" ? content : marker;
      }),
      images: [...held].filter((content) => typeof content === "object"),
    };
  }

  /**
   * The reverse of `expand`: text for the editor that has a marker for each of the draft's images. Its own markers may
   * date from another run, and stand for other images in this one, so they are matched to its images by their order.
   */
  restore({ text: written, images }: Draft): string {
    const before = [...new Set(written.match(IMAGE_MARKER))];
    const after = images.map((image) => this.#markerOf(image) ?? this.attach(image));
    const whole = written.replace(IMAGE_MARKER, (marker) => after[before.indexOf(marker)] ?? marker);
    const text = whole.length > RESTORED_CHARACTER_LIMIT ? this.fold(whole) : whole;
    return [text, ...after.filter((marker) => !text.includes(marker))].filter(Boolean).join(" ");
  }

  /** Forgets the oldest content past the limit. Call it only while the editor is empty, so that no draft loses any. */
  prune(): void {
    let retained = 0;
    for (const [marker, content] of [...this.#held].reverse()) {
      if (retained > RETAINED_CHARACTERS) this.#held.delete(marker);
      retained += typeof content === "string" ? content.length : content.data.length;
    }
  }

  #markersIn(text: string): RegExpExecArray[] {
    return this.#held.size === 0 ? [] : [...text.matchAll(MARKER)].filter(([marker]) => this.#held.has(marker));
  }

  #markerOf({ data }: ImageContent): string | undefined {
    return this.#held.entries().find(([, content]) => typeof content === "object" && content.data === data)?.[0];
  }

  #hold(marker: string, content: string | ImageContent): string {
    this.#held.set(marker, content);
    return marker;
  }
}
