import type { ImageContent, InputContent } from "../../../providers/messages.ts";
import { formatCount } from "../../../render/format.ts";
import { sanitizeLine } from "../../../render/sanitize.ts";
import { detectPictureProtocol, type Picture } from "../../terminal/pictures.ts";
import type { BlockContext, Row } from "../block.ts";

const MAX_ROWS = 20;
/** Enough for the widest picture on a dense display. */
const MAX_PIXELS = 1400;

interface Decoded {
  png: string;
  width: number;
  height: number;
}

/** The images of one block: a caption each, and the picture where the terminal can show it. */
export class Pictures {
  readonly #context: BlockContext;
  readonly #changed: () => void;
  /** Undefined while an image is being decoded, and for good if it cannot be. */
  readonly #decoded = new Map<ImageContent, Decoded | undefined>();

  constructor(context: BlockContext, changed: () => void) {
    this.#context = context;
    this.#changed = changed;
  }

  layOut(content: string | readonly InputContent[], width: number): Row[] {
    const images = typeof content === "string" ? [] : content.filter((block) => block.type === "image");
    return images.flatMap((image) => [this.#caption(image), ...this.#strips(image, width)]);
  }

  #caption({ mimeType, data }: ImageContent): Row {
    const size = formatCount(Buffer.byteLength(data, "base64"));
    return { text: this.#context.theme.fg("dim", `[${sanitizeLine(mimeType)} · ${size}B]`) };
  }

  #strips(image: ImageContent, width: number): Row[] {
    const { showImages, imageWidthCells } = this.#context.settings().terminal;
    if (!showImages || !detectPictureProtocol()) return [];
    if (!this.#decoded.has(image)) void this.#decode(image);
    const decoded = this.#decoded.get(image);
    if (!decoded) return [];

    const cell = this.#context.cellSize;
    const [across, down] = [decoded.width / cell.width, decoded.height / cell.height];
    const scale = Math.min(1, Math.min(width, imageWidthCells) / across, MAX_ROWS / down);
    const cells = (natural: number): number => Math.max(1, Math.round(natural * scale));
    const picture: Picture = {
      png: decoded.png,
      pixelHeight: decoded.height,
      columns: cells(across),
      rows: cells(down),
    };
    return Array.from({ length: picture.rows }, (_, row) => ({ text: "", ornament: true, strip: { picture, row } }));
  }

  async #decode(image: ImageContent): Promise<void> {
    this.#decoded.set(image, undefined);
    try {
      const png = await new Bun.Image(Buffer.from(image.data, "base64"))
        .resize(MAX_PIXELS, MAX_PIXELS, { fit: "inside", withoutEnlargement: true })
        .png()
        .bytes();
      const { width, height } = await new Bun.Image(png).metadata();
      this.#decoded.set(image, { png: png.toBase64(), width, height });
      this.#changed();
    } catch {
      // The caption stands for an image that cannot be decoded.
    }
  }
}
