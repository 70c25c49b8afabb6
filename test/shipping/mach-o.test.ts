import { expect, test } from "bun:test";
import { withoutSignature } from "../../scripts/release/mach-o.ts";

/** A header, one segment that starts at byte 128, and perhaps a signature in that segment's last 32 bytes. */
function program(isSigned: boolean): Buffer {
  const words = new Uint32Array(isSigned ? 48 : 40);
  words.set([0xfeedfacf, 0x01000007, 3, 2, isSigned ? 2 : 1, isSigned ? 88 : 72]);
  words.set([0x19, 72], 8);
  words.set([128, 0, isSigned ? 64 : 32], 18);
  if (isSigned) words.set([0x1d, 16, 160, 32], 26);
  return Buffer.from(words.fill(7, 32).buffer);
}

test.each([true, false])("the Intel macOS binary ends up whole and unsigned (signed before: %p)", (isSigned) => {
  expect(withoutSignature(program(isSigned))).toEqual(program(false));
});
