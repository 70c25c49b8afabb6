// /review: a fresh agent that can only read lists what is wrong with a change.

import type { ExtensionAPI } from "atomic-agent/plugin";

export default function review(pi: ExtensionAPI): void {
  pi.registerCommand("review", {
    description: "Have a read-only agent review what is uncommitted, or all since a base branch",
    handler: async (base, ctx) => (await import("./reviewer.ts")).runReview(pi, base.trim(), ctx),
  });
}
