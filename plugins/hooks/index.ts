// Shell hooks in Claude Code's format. docs/hooks.md is the guide.

import type { Contributions, ExtensionAPI } from "atomic-agent/plugin";
import { Root } from "./root.ts";

export const contributes: Contributions = { guard: true };

export default async function hooks(pi: ExtensionAPI): Promise<void> {
  const callers = pi.inherited(Root, () => new Root());
  const hasHooks = pi.getSettings().hooks !== undefined || callers.some(({ layers }) => layers.length > 0);
  if (hasHooks) (await import("./events.ts")).subscribe(pi, callers);
}
