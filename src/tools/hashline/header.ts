/** Models dress a header in words and stars from other patch formats. */
const HEADER = /^\[(?:\*+\s*)?(?:(?:update|edit)(?: file)?:\s*)?(.+)#([0-9a-f]{4})\s*\](?:\s*\*+)?$/i;

/** The parts of a `[path#TAG]` line. */
export function parseHeader(line: string): { path: string; tag: string } | undefined {
  const [, path, tag] = HEADER.exec(line) ?? [];
  return path && tag ? { path, tag: tag.toUpperCase() } : undefined;
}

/** For the user, who has no use for a tag: each `[path#TAG]` line becomes its path. */
export function withoutTags(text: string): string {
  return text.replace(/^\[(.+)#[0-9A-F]{4}\]$/gm, "$1");
}
