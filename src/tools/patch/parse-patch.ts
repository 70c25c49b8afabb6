// The patch format that OpenAI's models are trained on. It names places by their text, not by numbers.

import { refusal } from "../files/file-errors.ts";

export interface PatchHunk {
  /** The lines after `@@`, such as a class and then its method, below which the hunk lies. */
  anchors: string[];
  rows: { sign: " " | "-" | "+"; text: string }[];
  endsFile: boolean;
}

export type FilePatch =
  | { kind: "add"; path: string; rows: string[] }
  | { kind: "delete"; path: string }
  | { kind: "update"; path: string; moveTo?: string; hunks: PatchHunk[] };

const FILE = /^\*\*\* (Add|Delete|Update) File:\s*(\S.*?)\s*$/;
const MOVE = /^\*\*\* Move to:\s*(\S.*?)\s*$/;
/** The numbers of a unified diff are ignored. */
const ANCHOR = /^@@(?: -\d+(?:,\d+)? \+\d+(?:,\d+)? @@)?(.*?)(?:@@)?\s*$/;
const END = /^\*\*\* End Patch\b/;
/** What may stand around a patch: its envelope, a fence, or the shell command that Codex users run. */
const WRAPPING = /^\s*(\*\*\* (Begin|End) Patch\b.*|```\w*|(apply_patch )?<<.*|[A-Z]+)?\s*$/;

export function isPatch(input: string): boolean {
  const lines = input.split("\n");
  const first = lines.findIndex((line) => FILE.test(line));
  return first >= 0 && !lines.slice(0, first).some((line) => line.startsWith("["));
}

export function parsePatch(input: string): FilePatch[] {
  const patches: FilePatch[] = [];
  const lines = input.trimEnd().split(/\r?\n/);
  let open: FilePatch | undefined;
  for (const [index, line] of lines.entries()) {
    const fail = (problem: string): never => {
      throw refusal(`Patch line ${index + 1}, ${JSON.stringify(line.slice(0, 80))}: ${problem}`);
    };
    const [, verb, path] = FILE.exec(line) ?? [];
    if (path) {
      if (verb === "Add") open = { kind: "add", path, rows: [] };
      else open = verb === "Delete" ? { kind: "delete", path } : { kind: "update", path, hunks: [] };
      patches.push(open);
    } else if (END.test(line)) open = undefined;
    else if (line === "" && separates(lines, index)) continue;
    else if (open) take(open, line, fail);
    else if (!WRAPPING.test(line)) {
      fail("Start each file with `*** Update File: <path>`, `*** Add File:` or `*** Delete File:`.");
    }
  }
  return patches;
}

/** Whether an empty line only sets off the next header. Any other is a blank row that has lost its sign. */
function separates(lines: readonly string[], index: number): boolean {
  let next = index;
  while (lines[next] === "") next++;
  return /^(\*\*\* (?!End of File)|@@)/.test(lines[next] ?? "");
}

function take(patch: FilePatch, line: string, fail: (problem: string) => never): void {
  const [sign = " "] = line;
  if (patch.kind === "delete") fail("A file that is deleted takes no rows.");
  if (patch.kind === "add") {
    if (line !== "" && sign !== "+") fail("Start each line of a new file with +.");
    patch.rows.push(line.slice(1));
    return;
  }
  const moveTo = MOVE.exec(line)?.[1];
  if (moveTo) {
    patch.moveTo = moveTo;
    return;
  }
  const anchor = ANCHOR.exec(line)?.[1]?.trim();
  let hunk = patch.hunks.at(-1);
  if (!hunk || (anchor !== undefined && hunk.rows.length > 0)) {
    hunk = { anchors: [], rows: [], endsFile: false };
    patch.hunks.push(hunk);
  }
  if (anchor) hunk.anchors.push(anchor);
  else if (line.trim() === "*** End of File") hunk.endsFile = true;
  else if (sign === " " || sign === "-" || sign === "+") hunk.rows.push({ sign, text: line.slice(1) });
  else if (anchor === undefined) fail("Start each row with a space for context, - for an old line or + for a new one.");
}

/** Every path that a patch changes. */
export function patchedPaths(patches: readonly FilePatch[]): string[] {
  return patches.flatMap((patch) => [patch.path, ...(patch.kind === "update" && patch.moveTo ? [patch.moveTo] : [])]);
}
