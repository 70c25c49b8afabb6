// Shell hooks in Claude Code's format. docs/hooks.md is the guide.

import type { Contributions, ExtensionAPI } from "atomic-agent/plugin";
import { mainCheckoutOf } from "./main-checkout.ts";
import { Root } from "./root.ts";

export const contributes: Contributions = { guard: true };

export default async function hooks(pi: ExtensionAPI): Promise<void> {
  const callers = pi.inherited(Root, () => new Root());
  const main = pi.child ? undefined : mainCheckoutOf(pi);
  const above = pi.child ? [pi.shared(Root, () => new Root()), ...callers] : callers;
  const hasHooks = pi.getSettings().hooks !== undefined || main || above.some(({ layers }) => layers.length > 0);
  if (hasHooks) (await import("./events.ts")).subscribe(pi, callers, main);
}
