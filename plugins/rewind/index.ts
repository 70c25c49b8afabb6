// Checkpoints of the project's files, and the commands that go back to them. docs/rewind.md is the guide.

import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  ancestorsOf,
  canonicalPath,
  type ExtensionAPI,
  type ExtensionCommandContext,
  type ExtensionContext,
  UserError,
} from "atomic-agent/plugin";
import type { Checkpoints } from "./checkpoints.ts";
import { Recorder } from "./recorder.ts";
import type { Rewinder } from "./rewinder.ts";
import { say } from "./say.ts";
import { spansOn } from "./timeline.ts";

const READ_ONLY_TOOLS = new Set(["read", "search", "find", "ls", "grep", "ask_user_question"]);

export default function rewind(pi: ExtensionAPI): void {
  // What a child changes is part of its parent's prompt.
  if (pi.child) return;
  let checkpoints: Promise<Checkpoints> | undefined;
  let rewinder: Promise<Rewinder> | undefined;
  const findRoot = (): string | undefined =>
    ancestorsOf(canonicalPath(pi.cwd)).find((folder) => existsSync(join(folder, ".git")));

  const open = async (ctx: ExtensionContext): Promise<Checkpoints> => {
    const root = findRoot();
    if (root === undefined)
      throw new UserError(
        `Checkpoints need a git work tree, to know which files count, and ${pi.cwd} is not in one. Run git init; /tree moves the conversation without it.`,
      );
    if (!Bun.which("git"))
      throw new UserError(
        "Checkpoints need git, which is not on PATH. Install it; /tree moves the conversation without it.",
      );
    const place = { root, agentDir: pi.agentDir, sessionFile: ctx.sessionManager.getSessionFile() };
    checkpoints ??= import("./checkpoints.ts").then(({ Checkpoints }) => new Checkpoints(place));
    return checkpoints;
  };
  const openRewinder = async (ctx: ExtensionContext): Promise<Rewinder> => {
    const opened = await open(ctx);
    rewinder ??= import("./rewinder.ts").then(({ Rewinder }) => new Rewinder(pi, opened));
    return rewinder;
  };

  record(pi, new Recorder(pi, open), () => findRoot() !== undefined);
  pi.on("session_shutdown", () =>
    checkpoints?.then(
      (opened) => opened.close(),
      () => undefined,
    ),
  );
  pi.on("session_tree", async ({ oldLeafId, newLeafId }, ctx) => {
    if (!ctx.hasUI || spansOn(ctx.sessionManager.getEntries()).length === 0) return;
    await explaining(ctx, async () => (await openRewinder(ctx)).offerRestore(ctx, oldLeafId, newLeafId));
  });

  pi.registerCommand("undo", {
    description: "Take back the last prompt, and its changes to files",
    handler: whenIdle(async (_, ctx) => (await openRewinder(ctx)).undo(ctx)),
  });
  pi.registerCommand("redo", {
    description: "Bring back what /undo took",
    handler: whenIdle(async (_, ctx) => (await openRewinder(ctx)).redo(ctx)),
  });
  pi.registerCommand("diff", {
    description: "Show what the last prompt, or the session, changed in files",
    getArgumentCompletions: (prefix) =>
      "session".startsWith(prefix) ? [{ value: "session", label: "session" }] : null,
    handler: whenIdle(async (args, ctx) => (await import("./diff-command.ts")).showDiff(await open(ctx), args, ctx)),
  });
}

function record(pi: ExtensionAPI, recorder: Recorder, inWorkTree: () => boolean): void {
  let warmed = false;
  /** Decided by a prompt's first tool: a span that began after others had run would miss their changes. */
  let recording: boolean | undefined;
  const end = (ctx: ExtensionContext): Promise<void> => {
    recording = undefined;
    return recorder.end(ctx);
  };
  pi.on("tool_call", ({ toolName }, ctx) => {
    if (READ_ONLY_TOOLS.has(toolName)) return undefined;
    recording ??= inWorkTree();
    return recording ? recorder.begin(ctx) : undefined;
  });
  pi.on("message_start", ({ message }, ctx) => {
    if (message.role === "user") return end(ctx);
    if (message.role !== "assistant" || warmed) return undefined;
    warmed = true;
    return ctx.mode === "tui" && inWorkTree() ? recorder.warmUp(ctx) : undefined;
  });
  pi.on("agent_end", (_, ctx) => end(ctx));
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
    say(ctx, error.message, "warning");
  }
}
