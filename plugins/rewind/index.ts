// Checkpoints of the project's files, and the commands that go back to them. docs/rewind.md is the guide.

import { type ExtensionAPI, type ExtensionCommandContext, type ExtensionContext, UserError } from "atomic-agent/plugin";
import * as z from "zod";
import type { Checkpoints } from "./checkpoints.ts";
import { Project } from "./project.ts";
import { Recorder } from "./recorder.ts";
import type { Rewinder } from "./rewinder.ts";
import { spansOn } from "./timeline.ts";

export default function rewind(pi: ExtensionAPI): void {
  const settings = pi.registerSettings("rewind", z.object({ enabled: z.boolean().default(true) }));
  if (!settings().enabled) return;
  const project = new Project(pi);
  // What a child changes is part of its parent's prompt, so it has no checkpoints or commands of its own.
  const recorder = pi.shared(Recorder, () => new Recorder(pi, project));
  recorder.follow(pi);
  if (pi.child) return;

  const stopWarming = pi.on("after_provider_response", (_, ctx) => {
    stopWarming();
    if (ctx.hasUI) recorder.warmUp(ctx);
  });
  pi.on("message_start", ({ message }) => (message.role === "user" ? recorder.endSpan() : undefined));
  pi.on("session_shutdown", async () => {
    await recorder.close();
    await project.close();
  });
  offerRewinds(pi, project, recorder);
}

function offerRewinds(pi: ExtensionAPI, project: Project, recorder: Recorder): void {
  let loaded: Rewinder | undefined;
  const withRewinder = (
    ctx: ExtensionContext,
    work: (rewinder: Rewinder, checkpoints: Checkpoints) => Promise<void>,
  ): Promise<void> =>
    project.withCheckpoints(ctx, async (checkpoints) => {
      recorder.endSpan();
      await recorder.settled;
      const { Rewinder } = await import("./rewinder.ts");
      loaded ??= new Rewinder(pi, checkpoints);
      await work(loaded, checkpoints);
    });

  pi.on("session_tree", async ({ oldLeafId, newLeafId }, ctx) => {
    recorder.endSpan();
    if (!ctx.hasUI || spansOn(ctx.sessionManager.getEntries()).length === 0) return;
    await explaining(ctx, () => withRewinder(ctx, (rewinder) => rewinder.offerRestore(ctx, oldLeafId, newLeafId)));
  });
  pi.on("session_before_fork", async ({ entryId, position }, ctx) => {
    if (ctx.mode !== "tui" || !ctx.isIdle() || spansOn(ctx.sessionManager.getEntries()).length === 0) return;
    const targetId = position === "at" ? entryId : (ctx.sessionManager.getEntry(entryId)?.parentId ?? null);
    await explaining(ctx, () => withRewinder(ctx, (rewinder) => rewinder.offerBeforeFork(ctx, targetId)));
  });
  pi.registerCommand("rewind", {
    description: "Go back to before an earlier prompt, with or without the files",
    handler: whenIdle(async (_, ctx) => (await import("./rewind-command.ts")).rewindToPrompt(ctx)),
  });
  pi.registerCommand("undo", {
    description: "Take back the last prompt and its changes, or its changes to one file",
    handler: whenIdle((file, ctx) =>
      withRewinder(ctx, (rewinder) => (file.trim() ? rewinder.undoFile(ctx, file.trim()) : rewinder.undo(ctx))),
    ),
  });
  pi.registerCommand("redo", {
    description: "Bring back what /undo took",
    handler: whenIdle((_, ctx) => withRewinder(ctx, (rewinder) => rewinder.redo(ctx))),
  });
  pi.registerCommand("diff", {
    description: "Review the changes of the last prompt, of the session, or since the last commit",
    getArgumentCompletions: (prefix) =>
      ["session", "uncommitted"].filter((scope) => scope.startsWith(prefix)).map((value) => ({ value, label: value })),
    handler: whenIdle(async (args, ctx) => {
      const { showDiff } = await import("./diff-command.ts");
      await withRewinder(ctx, (rewinder, checkpoints) => showDiff({ pi, ctx, rewinder, checkpoints }, args));
    }),
  });
}

type Handler = (args: string, ctx: ExtensionCommandContext) => Promise<void>;

function whenIdle(handler: Handler): Handler {
  return (args, ctx) =>
    explaining(ctx, () => {
      if (!ctx.isIdle()) throw new UserError("The agent is still working. Wait for it, or interrupt it first.");
      return handler(args, ctx);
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
