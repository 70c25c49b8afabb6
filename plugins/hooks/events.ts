// Which of our events runs which hooks, and what their verdict does there.

import { revealControls } from "atomic-agent/internal";
import {
  type ExtensionAPI,
  type ExtensionContext,
  type JsonObject,
  messageOf,
  readJsonFile,
  textBlock,
  textOf,
} from "atomic-agent/plugin";
import * as z from "zod";
import { type HookSettings, hookSettings, otherEvents } from "./config.ts";
import type { MainCheckout } from "./main-checkout.ts";
import { Root } from "./root.ts";
import { hookRunner } from "./run.ts";
import { describeCall } from "./tool-call.ts";

/** How often in a row Stop hooks may send the model back to work. */
const MAX_CONTINUATIONS = 8;
const START_SOURCES = { startup: "startup", new: "clear", resume: "resume", fork: "fork" };

/** The tool hooks of `callers` run too, whatever settings the extension that started this session gave it. */
export function subscribe(pi: ExtensionAPI, callers: readonly Root[], main: MainCheckout | undefined): void {
  const agent = pi.child?.name.replace(/-[\da-f]{8}$/, "");
  const root = pi.shared(Root, () => new Root());
  if (!pi.child || root.layers.length === 0) {
    root.layers = layersOf(pi, main);
    root.folders = main ? [pi.cwd, main.folder] : [pi.cwd];
  }
  const folders = [root, ...callers].flatMap((each) => each.folders);
  const raise = hookRunner(pi, readSettings(pi, root, callers), folders, agent);
  const tell = (content: string | undefined, deliverAs?: "nextTurn"): void => {
    if (content) pi.sendMessage({ customType: "hook", content, display: false }, { triggerTurn: false, deliverAs });
  };

  /** The files that each call in progress names, or has changed. A result does not say. */
  const pathsOf = new Map<string, readonly string[]>();
  pi.on("before_tool_run", (call) => void pathsOf.set(call.toolCallId, call.toolName === "edit" ? call.paths : []));
  pi.on("file_change", ({ toolCallId = "", changes }) => {
    const paths = changes.map(({ path }) => path);
    if (pathsOf.has(toolCallId)) pathsOf.set(toolCallId, paths);
  });

  pi.on("tool_call", async ({ toolName, toolCallId, input, aliasOf }, ctx) => {
    if (aliasOf) return undefined;
    const call = describeCall(toolName, input, pi.cwd);
    const {
      block,
      stop,
      ask,
      context,
      input: updated,
    } = await raise("PreToolUse", ctx, { tool_use_id: toolCallId }, call);
    tell(context);
    if (block ?? stop) return { block: true, reason: block ?? stop };
    if (updated && !Bun.deepEquals({ ...call.input, ...updated }, call.input)) {
      const { file_path: path = call.input.file_path, ...rest } = updated;
      if (toolName === "edit")
        return { block: true, reason: "A hook wants to rewrite this edit, which it cannot do here." };
      Object.assign(input, rest, path !== call.input.file_path && { path });
    }
    if (!ask) return undefined;
    const question = revealControls(`${ask}\n\n${spelledOut(input)}`);
    const dialog = { initial: false, signal: ctx.signal };
    const user = [root, ...callers].find((each) => each.ctx?.hasUI)?.ctx;
    const isApproved = await user?.ui.confirm(`Run ${toolName}?`, question, dialog);
    return isApproved ? undefined : { block: true, reason: `The user has not approved this call. ${ask}` };
  });

  pi.on("tool_result", async ({ toolName, toolCallId, input, content, isError }, ctx) => {
    const paths = new Set(toolName === "write" ? [] : pathsOf.get(toolCallId));
    pathsOf.delete(toolCallId);
    const text = textOf(content);
    const outcome = isError ? { error: text } : { tool_response: { stdout: text, success: true } };
    const event = isError ? "PostToolUseFailure" : "PostToolUse";
    const remarks: string[] = [];
    // A hook that formats or checks edited files must also hear of those that a rename changed.
    const edits = [...paths].map((path) => describeCall("edit", { ...input, path }, pi.cwd));
    for (const call of toolName === "edit" ? edits : [describeCall(toolName, input, pi.cwd), ...edits]) {
      const { block, context } = await raise(event, ctx, { tool_use_id: toolCallId, ...outcome }, call);
      remarks.push(...[block, context].filter((remark) => remark !== undefined));
    }
    return remarks.length > 0 ? { content: [...content, textBlock(`A hook says: ${remarks.join("\n")}`)] } : undefined;
  });

  let continuations = 0;
  pi.on("agent_settled", () => {
    continuations = 0;
  });
  pi.on("agent_before_settle", async ({ outcome, entries, context }, ctx) => {
    if (outcome !== "completed") return undefined;
    const answer = context.contextMessages.findLast((message) => message.role === "assistant");
    const fields = { stop_hook_active: continuations > 0, last_assistant_message: textOf(answer?.content ?? "") };
    const { block, stop } = await raise(pi.child ? "SubagentStop" : "Stop", ctx, fields, agent);
    if (!block || stop) return undefined;
    if (++continuations > MAX_CONTINUATIONS)
      return ctx.setResult({ status: "error", reason: `A Stop hook still objects: ${block}` });
    const message = { type: "custom_message", customType: "hook", content: block, display: true } as const;
    return { entries: [...entries, message], continue: true };
  });
  if (pi.child) return;

  pi.on("input", async ({ text, source, streamingBehavior }, ctx) => {
    if (source === "extension") return undefined;
    const { block, stop, context } = await raise("UserPromptSubmit", ctx, { prompt: text });
    if (block) pi.warn(`A hook refused the prompt: ${block}`);
    if (!(block ?? stop)) return tell(context, streamingBehavior ? undefined : "nextTurn");
    // No run starts, so there is no result to fail.
    if (!ctx.hasUI) process.exitCode = 1;
    return { action: "handled" } as const;
  });

  const start = async (source: string, ctx: ExtensionContext): Promise<void> => {
    const { block, context } = await raise("SessionStart", ctx, { source }, source);
    if (block) pi.warn(block);
    tell(context, source === "compact" ? undefined : "nextTurn");
  };
  pi.on("session_start", ({ reason }, ctx) => {
    root.ctx = ctx;
    const isResumed = reason === "startup" && ctx.sessionManager.getBranch().some(({ type }) => type === "message");
    return reason === "reload" ? undefined : start(isResumed ? "resume" : START_SOURCES[reason], ctx);
  });
  pi.on("session_compact", (_event, ctx) => start("compact", ctx));
  pi.on("session_shutdown", async (event, ctx) => {
    const reason = event.reason === "new" ? "clear" : event.reason === "resume" ? "resume" : "other";
    if (event.reason !== "reload") await raise("SessionEnd", ctx, { reason }, reason);
  });
}

/** A command's folder and variables change what it does, so only one that has neither is shown alone. */
function spelledOut(input: JsonObject): string {
  return input.cwd || input.env ? JSON.stringify(input) : String(input.command ?? input.path ?? JSON.stringify(input));
}

/** A project's list would replace the user's, so each is read by itself. */
function layersOf(pi: ExtensionAPI, main: MainCheckout | undefined): Root["layers"] {
  const own = [true, false].map((userOnly) => pi.registerSettings("hooks", hookSettings, { strict: true, userOnly }));
  const schema = z.object({ hooks: hookSettings.optional() });
  const inMain = (file: string): HookSettings =>
    readJsonFile(file, schema, { comments: true })?.hooks ?? hookSettings.parse({});
  return [...own, ...(main?.files ?? []).map((file) => () => inMain(file))];
}

/** While any layer is wrong, the agent does no work. */
function readSettings(pi: ExtensionAPI, root: Root, callers: readonly Root[]): HookSettings[] {
  try {
    const layers = root.layers.map((read) => read());
    const others = otherEvents(layers[1] ?? {});
    if (others.length > 0 && !pi.child)
      pi.warn(`atomic has no such event, so these hooks never run: ${others.join(", ")}.`);
    return [...layers, ...callers.flatMap((caller) => caller.layers.map((read) => toolHooksOf(read())))];
  } catch (error) {
    const reason = messageOf(error);
    pi.warn(reason);
    pi.on("tool_call", () => ({ block: true, reason }));
    pi.on("turn_start", (_event, ctx) => {
      ctx.setResult({ status: "error", reason });
      ctx.abort();
    });
    return [];
  }
}

function toolHooksOf({ PreToolUse, PostToolUse, PostToolUseFailure }: HookSettings): HookSettings {
  return hookSettings.parse({ PreToolUse, PostToolUse, PostToolUseFailure });
}
