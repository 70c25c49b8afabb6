// Guards judge `input.path` as a file's name, so no other spelling of a file, and no list of files, may slip past one.

import { resolvePath } from "../../platform/paths.ts";
import type { ToolInput } from "../tool.ts";
import type { ToolSession } from "../tool-session.ts";
import { parseAddress } from "./address.ts";

/** `input` once for each path. What a guard changes in it, other than a `path` that was filled in, reaches the tool. */
export function* oncePerPath(input: ToolInput, paths: readonly string[]): Generator<ToolInput> {
  for (const path of new Set(paths)) {
    if (path === input.path) {
      yield input;
      continue;
    }
    const shown = { ...input, path };
    yield shown;
    const { path: _filledIn, ...rest } = shown;
    Object.assign(input, rest);
  }
}

/** The file that a tool takes `@.env` or `".env"` to mean. */
export function fileNamed(written: string, session: ToolSession): string {
  return nameFor(session.resolve(written), written, session);
}

/** The files behind an address such as `.env:1-5`, `local://.env` or `conflict://*`. */
export function filesAddressed(written: string, session: ToolSession): string[] {
  const address = parseAddress(written, session.environment.cwd);
  switch (address.kind) {
    case "file":
    case "archive":
    case "sqlite":
      return [nameFor(address.path, written, session)];
    case "conflict": {
      const files = session.conflicts.select(address.reference).map(({ path }) => session.nameOf(path));
      return files.length > 0 ? files : [written];
    }
    case "resource":
      return [written];
  }
}

function nameFor(path: string, written: string, session: ToolSession): string {
  return path === resolvePath(written, session.environment.cwd) ? written : session.nameOf(path);
}
