// A few lines that list a project's folders, the most useful first. Only the folders that may be shown are read.

import { type Dirent, readdirSync } from "node:fs";
import { extname, join } from "node:path";
import { tryOr } from "../../../../platform/errors.ts";
import { type FileRole, roleOf } from "../../../../tools/search/file-role.ts";

const MAX_LINE_CHARS = 480;
const MOST_FOLDERS_READ = 100;
const LONGEST_NAME = 60;
const NEVER_LISTED = /^(\.|node_modules$|__pycache__$|venv$|_static$)|\.egg-info$/;
/** How many levels deeper a folder counts as. Those that are not here are named, but not listed. */
const HANDICAPS: Partial<Record<FileRole, number>> = { source: 0, test: 1.5, prose: 2.5 };

interface MapOptions {
  ignored: readonly string[];
  isHidden(path: string): boolean;
  maxChars: number;
  /** By `performance.now()`. */
  deadline: number;
}

export function treeMap(root: string, { ignored, isHidden, maxChars, deadline }: MapOptions): string {
  const hidden = new Set(ignored);
  const waiting = [{ route: "", rank: 0 }];
  const lines: string[] = [];
  let room = maxChars;
  for (let read = 0; read < MOST_FOLDERS_READ && (read === 0 || performance.now() < deadline); read++) {
    const { route } = waiting.sort((a, b) => a.rank - b.rank).shift() ?? {};
    if (route === undefined) break;
    const entries = entriesOf(join(root, route)).filter(
      ({ name }) => !hidden.has(route + name) && !isHidden(join(root, route, name)),
    );
    const folders = entries.filter((entry) => entry.isDirectory()).map(({ name }) => `${name}/`);
    const files = entries.filter((entry) => !entry.isDirectory() && roleOf(entry.name) !== "generated");
    // A folder that only leads to another needs no line of its own.
    const isPassage = route !== "" && folders.length === 1 && files.length === 0;
    const line = isPassage ? "" : lineOf(route, folders, files);
    if (line.length >= room) continue;
    if (line) lines.push(line);
    room -= line.length + 1;
    for (const folder of folders.slice(0, MOST_FOLDERS_READ)) {
      const rank = rankOf(route + folder);
      if (rank !== undefined) waiting.push({ route: route + folder, rank });
    }
  }
  return lines.sort().join("\n");
}

function rankOf(route: string): number | undefined {
  const handicap = HANDICAPS[/^(scripts|bin)\//.test(route) ? "prose" : roleOf(route)];
  return handicap === undefined ? undefined : route.replace(/^(src|lib|app)\//, "").split("/").length + handicap;
}

function entriesOf(folder: string): Dirent[] {
  const entries = tryOr(() => readdirSync(folder, { withFileTypes: true }), []);
  return entries.filter(({ name }) => !NEVER_LISTED.test(name)).sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** `src/: cli/ {cart,order}.ts`. What is too long to list is counted. */
function lineOf(route: string, folders: string[], files: Dirent[]): string {
  const kinds = [...Map.groupBy(files, ({ name }) => extname(name))].map(([extension, same]) => {
    const names = same.map(({ name }) => plainName(name));
    const isGrouped = extension !== "" && names.length > 1 && names.every((name) => name.endsWith(extension));
    const stems = names.map((name) => name.slice(0, -extension.length));
    const counted = `(${names.length} ${plainName(`*${extension}`)})`;
    return { text: isGrouped ? `{${stems.join(",")}}${extension}` : names.join(" "), counted };
  });
  const parts = [{ text: folders.map(plainName).join(" "), counted: `(${folders.length} folders)` }, ...kinds];
  const joined = (): string => parts.flatMap(({ text }) => text || []).join(" ");
  // Folders say more than files, so they are the last to go.
  for (const part of [...kinds.toSorted((a, b) => b.text.length - a.text.length), ...parts.slice(0, 1)]) {
    if (joined().length > MAX_LINE_CHARS && part.counted.length < part.text.length) part.text = part.counted;
  }
  return joined() && `${plainName(route || "./")}: ${joined().slice(0, MAX_LINE_CHARS)}`;
}

/** A name is the project's text in the system prompt, so it must not be able to pass for a line of ours. */
export function plainName(name: string): string {
  const short = name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME)}…` : name;
  return /[\s\p{C},{}]/u.test(short) ? JSON.stringify(short) : short;
}
