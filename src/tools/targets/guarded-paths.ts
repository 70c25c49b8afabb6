import { resolvePath } from "../../platform/paths.ts";
import type { ToolInput } from "../tool.ts";
import type { ToolSession } from "../tool-session.ts";
import { parseAddress } from "./address.ts";

/** The inputs for guards, which judge `path` as a file's name: `.env:1-5` or `local://.env` must not slip past one. */
export function guardedInputs(input: ToolInput & { path: string }, session: ToolSession): ToolInput[] {
  const hidden = new Set(hiddenPaths(input.path, session));
  return hidden.size === 0 ? [input] : [...hidden].map((path) => ({ ...input, path: session.nameOf(path) }));
}

function hiddenPaths(written: string, session: ToolSession): string[] {
  const { cwd } = session.environment;
  const address = parseAddress(written, cwd);
  switch (address.kind) {
    case "file":
    case "archive":
    case "sqlite":
      return address.path === resolvePath(written, cwd) ? [] : [address.path];
    case "conflict":
      return session.conflicts.select(address.reference).map(({ path }) => path);
    case "resource":
      return [];
  }
}
