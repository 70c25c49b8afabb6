import type { ExtensionContext, NoticeType } from "atomic-agent/plugin";

/** A notice, or with no interface to show one, a line on stderr. */
export function say(ctx: ExtensionContext, message: string, type: NoticeType = "info"): void {
  if (ctx.hasUI) ctx.ui.notify(message, type);
  else process.stderr.write(`${message}\n`);
}
