// Checkpoints of the project's files, and the commands that go back to them. docs/rewind.md is the guide.

import { type ExtensionAPI, type ExtensionCommandContext, type ExtensionContext, UserError } from "atomic-agent/plugin";
import * as z from "zod";
import type { Host } from "./commands.ts";
import { Recorder } from "./recorder.ts";
import { spansOn } from "./timeline.ts";

type Commands = typeof import("./commands.ts");

export default function rewind(pi: ExtensionAPI): void {
  const settings = pi.registerSettings("rewind", z.object({ enabled: z.boolean().default(true) }));
  if (!settings().enabled) return;
  // What a child changes is part of its parent's prompt, so it has no checkpoints or commands of its own.
  const recorder = pi.shared(Recorder, () => new Recorder(pi));
  recorder.follow(pi);
  if (pi.child) return;

  const stopWarming = pi.on("after_provider_response", (_, ctx) => {
    stopWarming();
    if (ctx.hasUI) recorder.warmUp(ctx);
  });
  pi.on("message_start", ({ message }) => (message.role === "user" ? void recorder.endSpan() : undefined));
  pi.on("session_shutdown", () => recorder.close());
  offerRewinds(pi, recorder);
}

function offerRewinds(pi: ExtensionAPI, recorder: Recorder): void {
  /** When one of our own commands moves the conversation, that must not set off the offer to restore. */
  let running = 0;
  const run = <Context extends ExtensionContext>(
    ctx: Context,
    work: (commands: Commands, host: Host<Context>) => Promise<void>,
  ): Promise<void> =>
    recorder.withCheckpoints(ctx, async (checkpoints) => {
      await recorder.endSpan();
      const commands = await import("./commands.ts");
      running++;
      await work(commands, { pi, ctx, checkpoints }).finally(() => running--);
    });
  const hasSpans = (ctx: ExtensionContext): boolean => spansOn(ctx.sessionManager.getEntries()).length > 0;

  pi.on("session_tree", async ({ oldLeafId, newLeafId }, ctx) => {
    void recorder.endSpan();
    if (running > 0 || !ctx.hasUI || oldLeafId === null || !hasSpans(ctx)) return;
    await explaining(ctx, () => run(ctx, ({ offerRestore }, host) => offerRestore(host, oldLeafId, newLeafId)));
  });
  pi.on("session_before_fork", async ({ entryId, position }, ctx) => {
    if (ctx.mode !== "tui" || !ctx.isIdle() || !hasSpans(ctx)) return;
    const targetId = position === "at" ? entryId : (ctx.sessionManager.getEntry(entryId)?.parentId ?? null);
    await explaining(ctx, () => run(ctx, ({ offerBeforeFork }, host) => offerBeforeFork(host, targetId)));
  });
  pi.registerCommand("rewind", {
    description: "Go back to before an earlier prompt, with or without the files",
    handler: whenIdle(async (_, ctx) => (await import("./commands.ts")).rewindToPrompt(ctx)),
  });
  pi.registerCommand("undo", {
    description: "Take back the last prompt and its changes, or its changes to one file",
    handler: whenIdle((file, ctx) =>
      run(ctx, ({ undo, undoFile }, host) => (file ? undoFile(host, file) : undo(host))),
    ),
  });
  pi.registerCommand("redo", {
    description: "Bring back what /undo took",
    handler: whenIdle((_, ctx) => run(ctx, ({ redo }, host) => redo(host))),
  });
  pi.registerCommand("diff", {
    description: "Review the changes of the last prompt, of the session, or since the last commit",
    getArgumentCompletions: (prefix) =>
      ["session", "uncommitted"].filter((scope) => scope.startsWith(prefix)).map((value) => ({ value, label: value })),
    handler: whenIdle((scope, ctx) =>
      run(ctx, async (_, host) => (await import("./diff-command.ts")).showDiff(host, scope)),
    ),
  });
}

type Handler = (args: string, ctx: ExtensionCommandContext) => Promise<void>;

function whenIdle(handler: Handler): Handler {
  return (args, ctx) =>
    explaining(ctx, () => {
      if (!ctx.isIdle()) throw new UserError("The agent is still working. Wait for it, or interrupt it first.");
      return handler(args.trim(), ctx);
    });
}

/** A refusal is a notice where there is an interface. Without one it stays an error, so that the exit code shows it. */
async function explaining(ctx: ExtensionContext, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof UserError && ctx.hasUI)) throw error;
    ctx.ui.notify(error.message, "warning");
  }
}
