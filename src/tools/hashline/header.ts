/** Models dress a header in words and stars from other patch formats. */
const HEADER = /^\[(?:\*+\s*)?(?:(?:update|edit)(?: file)?:\s*)?(.+)#([0-9a-f]{4})\s*\](?:\s*\*+)?$/i;

/** The parts of a `[path#TAG]` line. */
export function parseHeader(line: string): { path: string; tag: string } | undefined {
  const [, path, tag] = HEADER.exec(line) ?? [];
  return path && tag ? { path, tag: tag.toUpperCase() } : undefined;
}
