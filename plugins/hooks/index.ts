// Shell hooks in Claude Code's format. docs/hooks.md is the guide.

import type { Contributions, ExtensionAPI } from "atomic-agent/plugin";

export const contributes: Contributions = { guard: true };

export default async function hooks(pi: ExtensionAPI): Promise<void> {
  if (pi.getSettings().hooks !== undefined) (await import("./events.ts")).subscribe(pi);
}
