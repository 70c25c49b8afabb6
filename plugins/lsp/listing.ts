// Lines of files as the model is shown them. They come from `read`, so they carry a tag, and a file
// that a guard hides is left out.

import { relative } from "node:path";
import { isJsonObject, plural } from "atomic-agent/internal";
import { type ExtensionContext, textOf, truncateLine } from "atomic-agent/plugin";
import type { Problem } from "./problems.ts";
import { linesOf, readSource } from "./project.ts";

const MAX_LINE_CHARS = 300;
const ROW = /^(\d+):/;

export interface Place {
  path: string;
  /** From 1. */
  line: number;
  note?: string;
}

export class Listing {
  private readonly rows: string[] = [];
  /** Kept in the result's details, which is how tags outlive the process. */
  readonly snapshots: unknown[] = [];
  private readonly parentToolCallId: string;

  constructor(
    private readonly ctx: ExtensionContext,
    toolCallId: string,
  ) {
    this.parentToolCallId = toolCallId;
  }

  get text(): string {
    return this.rows.join("\n");
  }

  say(text: string): void {
    this.rows.push(text);
  }

  nameOf(path: string): string {
    const name = relative(this.ctx.cwd, path);
    return name.startsWith("..") ? path : name;
  }

  names(paths: readonly string[]): string {
    const names = [...new Set(paths)].map((path) => this.nameOf(path));
    return [...names.slice(0, 10), ...(names.length > 10 ? [plural(names.length - 10, "other file")] : [])].join(", ");
  }

  async addPlaces(places: readonly Place[], limit: number, isWhole = true): Promise<void> {
    for (const [path, inFile] of Map.groupBy(places.slice(0, limit), ({ path }) => path))
      await this.addFile(path, inFile);
    const rest = places.slice(limit).map(({ path }) => path);
    if (rest.length > 0) this.say(`${isWhole ? "" : "At least "}${rest.length} more in ${this.names(rest)}`);
  }

  addProblems(problems: readonly Problem[], limit: number): Promise<void> {
    let previous = "";
    const places = problems.map(({ path, line, message }) => {
      const text = truncateLine(this.ctx.maskSecrets(message).replace(/\s+/g, " "), MAX_LINE_CHARS).text;
      const note = text === previous ? "the same" : text;
      previous = text;
      return { path, line, note };
    });
    return this.addPlaces(places, limit, false);
  }

  private async addFile(path: string, places: readonly Place[]): Promise<void> {
    const byLine = Map.groupBy(places, ({ line }) => line);
    const lines = linesOf(readSource(path) ?? "");
    const short = [...byLine.keys()].filter((line) => (lines[line - 1]?.length ?? Infinity) <= MAX_LINE_CHARS);
    const input = { path: `${path}:${short.map((line) => `${line}-${line}`).join(",")}` };
    const options = { parentToolCallId: this.parentToolCallId };
    const read = short.length > 0 ? await this.ctx.executeTool("read", input, options) : undefined;
    if (read ? read.isError : this.ctx.isPathHidden(path))
      return this.say(`${places.length} in a file that may not be read`);
    const [header = this.nameOf(path), ...rows] = read ? textOf(read.content).split("\n") : [];
    if (isJsonObject(read?.details)) this.snapshots.push(...[read.details.snapshots ?? []].flat());
    const rowAt = new Map(rows.map((row) => [Number(ROW.exec(row)?.[1]), row]));
    this.say(header);
    for (const [line, onLine] of byLine) {
      this.say(rowAt.get(line) ?? `line ${line}`);
      for (const { note } of onLine) if (note) this.say(`  ^ ${note}`);
    }
  }
}
