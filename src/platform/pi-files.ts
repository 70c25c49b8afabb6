import { existsSync } from "node:fs";
import { join } from "node:path";
import { abbreviateHome, agentDirsToRead } from "./paths.ts";

/** For a file that is read from our agent directory alone: what to tell a user who has one only in pi's. */
export function adviceOnPiFile(agentDir: string, name: string): string | undefined {
  const [own, pis] = agentDirsToRead(agentDir).map((directory) => join(directory, name));
  if (!own || !pis || !existsSync(pis) || existsSync(own)) return undefined;
  return `${abbreviateHome(pis)} is not read. Copy it to ${abbreviateHome(own)}, or put {} in that file to do without.`;
}
