// Guards judge `input.path` as a file's name, so no other spelling of a file, and no list of files, may slip past one.

import { resolvePath } from "../../platform/paths.ts";
import type { ToolSession } from "../tool-session.ts";
import { parseAddress } from "./address.ts";

/** The file that a tool takes `@.env` or `".env"` to mean. */
export function fileNamed(written: string, session: ToolSession): string {
  return nameFor(session.resolve(written), written, session);
}

/** `pathsBehind`, as guards are shown them. An address with no file behind it is shown as it was written. */
export function filesAddressed(written: string, session: ToolSession): string[] {
  const paths = pathsBehind(written, session);
  return paths.length > 0 ? paths.map((path) => nameFor(path, written, session)) : [written];
}

/** The absolute paths of the files behind an address such as `.env:1-5`, `local://.env` or `conflict://*`. */
export function pathsBehind(written: string, session: ToolSession): string[] {
  const address = parseAddress(written, session.environment.cwd);
  if (address.kind === "conflict") return session.conflicts.select(address.reference).map(({ path }) => path);
  return address.kind === "resource" ? [] : [address.path];
}

function nameFor(path: string, written: string, session: ToolSession): string {
  return path === resolvePath(written, session.environment.cwd) ? written : session.nameOf(path);
}
