// Keeps `write` and `edit` away from some files. An edit of several files is checked once for each.

import { sep } from "node:path";
import { canonicalPath, type ExtensionAPI, resolvePath } from "atomic-agent/plugin";

const PROTECTED = /[\\/](\.env(\.[^\\/]*)?$|\.mcp\.json$|(\.git|\.atomic|\.pi|node_modules)[\\/])/i;

export default function protectedPaths(pi: ExtensionAPI): void {
  // The agent's own folders too, since an extension or a workflow that is written there would be run.
  const isProtected = (path: string): boolean =>
    PROTECTED.test(path) || path.startsWith(canonicalPath(pi.agentDir) + sep) || path.startsWith(pi.agentDir + sep);

  pi.on("tool_call", ({ toolName, input }, ctx) => {
    if (toolName !== "write" && toolName !== "edit") return undefined;
    const path = resolvePath(String(input.path), ctx.cwd);
    if (!isProtected(path) && !isProtected(canonicalPath(path))) return undefined;
    return { block: true, reason: `${input.path} is protected. Ask the user to change it.` };
  });
}
