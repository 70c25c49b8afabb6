// Keeps `write` and `edit` away from some files. An edit of several files is checked once for each.

import { canonicalPath, type ExtensionAPI, resolvePath } from "atomic-agent/plugin";

const PROTECTED = /[\\/](\.env(\.[^\\/]*)?$|\.git[\\/]|node_modules[\\/])/i;

export default function protectedPaths(pi: ExtensionAPI): void {
  pi.on("tool_call", ({ toolName, input }, ctx) => {
    if (toolName !== "write" && toolName !== "edit") return undefined;
    const path = resolvePath(String(input.path), ctx.cwd);
    if (!PROTECTED.test(path) && !PROTECTED.test(canonicalPath(path))) return undefined;
    return { block: true, reason: `${input.path} is protected. Ask the user to change it.` };
  });
}
