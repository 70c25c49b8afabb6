import { dirname, extname } from "node:path";
import { withheldVariables } from "atomic-agent/internal";
import { type ExtensionContext, readFileVersion, runProcess } from "atomic-agent/plugin";
import { structuredPatch } from "diff";
import type { Listing } from "./listing.ts";
import { foldersAbove, holdsAny, searchPath } from "./project.ts";
import { FORMATTERS, type Formatter } from "./settings.ts";

const TIMEOUT_MS = 10_000;
const MAX_SHOWN_LINES = 40;

/** Runs the project's formatter on a file, and lists the lines that it changed. One that fails changes nothing. */
export async function format(
  path: string,
  own: true | Formatter[],
  ctx: ExtensionContext,
  listing: Listing,
): Promise<void> {
  const folders = foldersAbove(dirname(path), ctx.cwd);
  const PATH = searchPath(folders);
  const before = readFileVersion(path);
  if (!before || before.isLink) return;
  const text = Buffer.from(before.bytes).toString();
  // Only UTF-8 is sure to come back as it went.
  if (!Buffer.from(text).equals(before.bytes)) return;
  for (const { command, extensions, configFiles } of own === true ? FORMATTERS : own) {
    const cwd = configFiles ? folders.find((folder) => holdsAny(folder, configFiles)) : folders.at(-1);
    const [name = "", ...args] = command.map((word) => word.replaceAll("$FILE", () => path));
    const program = cwd && extensions.includes(extname(path)) && Bun.which(name, { PATH, cwd });
    if (!program) continue;
    const options = { cwd, env: withheldVariables(command), input: text, signal: ctx.signal, timeoutMs: TIMEOUT_MS };
    const { code, stdout } = await runProcess([program, ...args], options);
    if (code !== 0 || !stdout.trim() || stdout === text) return;
    await ctx.changeFiles([{ path, before, after: { bytes: Buffer.from(stdout) } }]);
    const patch = structuredPatch("", "", text, stdout, "", "", { context: 1, timeout: 500 });
    const lines = patch?.hunks.flatMap(({ newStart, newLines }) =>
      Array.from({ length: newLines }, (_, n) => newStart + n),
    );
    listing.say(`Formatted with ${name}:`);
    return listing.addPlaces(
      (lines ?? [1]).map((line) => ({ path, line })),
      MAX_SHOWN_LINES,
    );
  }
}
