import type { ImageContent, InputContent } from "../../../providers/messages.ts";
import { formatCount } from "../../../render/format.ts";
import { sanitizeLine } from "../../../render/sanitize.ts";
import { detectPictureProtocol, type Picture } from "../../terminal/pictures.ts";
import type { Block, BlockContext, Row } from "../block.ts";

const MAX_ROWS = 20;
/** Enough for the widest picture on a dense display. */
const MAX_PIXELS = 1400;

interface Decoded {
  png: string;
  width: number;
  height: number;
}

/** The images of the blocks that are laid out. One is undefined while it is decoded, and for good if it cannot be. */
const decodedImages = new WeakMap<Block, Map<ImageContent, Decoded | undefined>>();

export function releasePictures(block: Block): void {
  decodedImages.delete(block);
}

/** The images in a block's content: a caption each, and the picture where the terminal can show it. */
export function pictureRows(
  context: BlockContext,
  block: Block,
  content: string | InputContent[],
  width: number,
): Row[] {
  const { theme, settings } = context.view;
  const { showImages, imageWidthCells } = settings().terminal;
  const images = typeof content === "string" ? [] : content.filter((part) => part.type === "image");
  return images.flatMap((image) => {
    const size = formatCount(Buffer.byteLength(image.data, "base64"));
    const caption = { text: theme.fg("dim", `[${sanitizeLine(image.mimeType)} · ${size}B]`) };
    const decoded = showImages && detectPictureProtocol() && decodedFor(context, block, image);
    return decoded ? [caption, ...strips(decoded, context, Math.min(width, imageWidthCells))] : caption;
  });
}

function decodedFor(context: BlockContext, block: Block, image: ImageContent): Decoded | undefined {
  const known = decodedImages.getOrInsert(block, new Map());
  return known.getOrInsertComputed(image, () => {
    decode(image)
      .then((decoded) => {
        known.set(image, decoded);
        context.redraw(block);
      })
      .catch(() => {}); // the caption stands for an image that cannot be decoded
    return undefined;
  });
}

async function decode({ data }: ImageContent): Promise<Decoded> {
  const png = await new Bun.Image(Buffer.from(data, "base64"))
    .resize(MAX_PIXELS, MAX_PIXELS, { fit: "inside", withoutEnlargement: true })
    .png()
    .bytes();
  return { ...(await new Bun.Image(png).metadata()), png: png.toBase64() };
}

function strips({ png, width, height }: Decoded, { cellSize }: BlockContext, maxColumns: number): Row[] {
  const [across, down] = [width / cellSize.width, height / cellSize.height];
  const scale = Math.min(1, maxColumns / across, MAX_ROWS / down);
  const cells = (natural: number): number => Math.max(1, Math.round(natural * scale));
  const picture: Picture = { png, pixelHeight: height, columns: cells(across), rows: cells(down) };
  return Array.from({ length: picture.rows }, (_, row) => ({ text: "", ornament: true, strip: { picture, row } }));
}
