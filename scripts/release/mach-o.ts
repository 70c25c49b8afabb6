// Bun signs what it compiles for Apple silicon. For Intel it leaves its own signature on the changed file, and macOS
// kills a program whose signature is wrong. An Intel Mac does run one with none.

const HEADER_BYTES = 32;
const COMMAND_COUNT_AT = 16;
const COMMAND_BYTES_AT = 20;
const SEGMENT = 0x19;
const CODE_SIGNATURE = 0x1d;

/** The 64-bit Mach-O `program` without its signature, which is its last load command and the end of its last segment. */
export function withoutSignature(program: Uint8Array): Buffer {
  const bytes = Buffer.from(program);
  const count = bytes.readUInt32LE(COMMAND_COUNT_AT);
  const commands: number[] = [];
  for (let at = HEADER_BYTES; commands.length < count; at += bytes.readUInt32LE(at + 4)) commands.push(at);
  const ofType = (type: number): number | undefined => commands.findLast((at) => bytes.readUInt32LE(at) === type);
  const [signature, segment] = [ofType(CODE_SIGNATURE), ofType(SEGMENT)];
  if (signature === undefined) return bytes;
  if (segment === undefined || signature !== commands.at(-1)) throw new Error("The Mach-O file has an unknown layout");

  const [commandBytes, signatureStart] = [bytes.readUInt32LE(signature + 4), bytes.readUInt32LE(signature + 8)];
  const segmentStart = bytes.readBigUInt64LE(segment + 40);
  bytes.writeBigUInt64LE(BigInt(signatureStart) - segmentStart, segment + 48);
  bytes.writeUInt32LE(count - 1, COMMAND_COUNT_AT);
  bytes.writeUInt32LE(bytes.readUInt32LE(COMMAND_BYTES_AT) - commandBytes, COMMAND_BYTES_AT);
  return bytes.fill(0, signature, signature + commandBytes).subarray(0, signatureStart);
}
