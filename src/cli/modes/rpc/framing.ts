// Records end at LF and nowhere else, whatever other line separators their strings hold.

/** Room for a prompt with several images. */
export const MAX_RECORD_BYTES = 64 * 1024 ** 2;
const LINE_FEED = 0x0a;

export type Frame = { kind: "record"; text: string } | { kind: "oversized" };

/** An oversized record is reported as soon as it is known to be one, and is not kept. Blank lines are skipped. */
export async function* frames(input: AsyncIterable<Uint8Array>, limit = MAX_RECORD_BYTES): AsyncGenerator<Frame> {
  let pieces: Uint8Array[] = [];
  let size = 0;

  function* add(piece: Uint8Array): Generator<Frame> {
    const wasWithin = size <= limit;
    size += piece.length;
    if (size <= limit) pieces.push(piece);
    else pieces = [];
    if (wasWithin && size > limit) yield { kind: "oversized" };
  }

  function* end(): Generator<Frame> {
    const text = new TextDecoder().decode(Buffer.concat(pieces)).trim();
    [pieces, size] = [[], 0];
    if (text) yield { kind: "record", text };
  }

  for await (const chunk of input) {
    let start = 0;
    for (let at = chunk.indexOf(LINE_FEED); at >= 0; at = chunk.indexOf(LINE_FEED, start)) {
      yield* add(chunk.subarray(start, at));
      yield* end();
      start = at + 1;
    }
    yield* add(chunk.subarray(start));
  }
  yield* end();
}
