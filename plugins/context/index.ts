// /context: what fills the model's window, what it costs, and the keys to change it.

import type { ExtensionAPI } from "atomic-agent/plugin";

export default function (pi: ExtensionAPI): void {
  pi.registerCommand("context", {
    description: "See what fills the context window, and drop or pin parts of it",
    async handler(_args, ctx) {
      if (ctx.mode === "tui") await (await import("./screen.tsx")).showContext(ctx);
      else ctx.ui.notify((await import("./table.ts")).contextTable(ctx));
    },
  });
}
