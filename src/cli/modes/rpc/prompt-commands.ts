// Commands that give the agent or an extension work, stop it, or change how it is queued.

import * as z from "zod";
import { UserError } from "../../../platform/errors.ts";
import { QUEUE_MODES, type SettingsPatch } from "../../../runtime/config/settings.ts";
import { commandInfos } from "../../../runtime/extensions/commands.ts";
import { stdout } from "../../stdout.ts";
import { type Command, flag, taking } from "./command.ts";

const image = z.object({ type: z.literal("image").default("image"), data: z.string(), mimeType: z.string() });
const message = { message: z.string(), images: z.array(image).optional() };

const bash = taking(
  { command: z.string(), excludeFromContext: flag },
  ({ command, ...options }, { session, record }) => {
    const { id } = record;
    // A command's stderr is joined to its stdout, which keeps the two in order.
    const onChunk = (delta: string): void =>
      stdout.writeRecord({ type: "bash_execution_update", id, delta, channel: "stdout" });
    return session.executeBash(command, onChunk, { ...options, id: id === undefined ? id : String(id) });
  },
);

/** Saves to the user's file. The override makes it hold for this session even where the project says otherwise. */
function setting<Shape extends z.ZodRawShape>(
  shape: Shape,
  patchOf: (parameters: z.output<z.ZodObject<Shape>>) => SettingsPatch,
): Command {
  return taking(shape, (parameters, { session: { settingsManager } }) => {
    settingsManager.applyOverrides(patchOf(parameters));
    return settingsManager.save(patchOf(parameters));
  });
}

export const promptCommands: Record<string, Command> = {
  prompt: taking(
    { ...message, streamingBehavior: z.enum(["steer", "followUp"]).optional() },
    ({ message: text, ...options }, { session, reply }) =>
      session.prompt(text, { ...options, source: "rpc", onAccepted: (disposition) => reply({ disposition }) }),
  ),
  steer: taking(message, async ({ message: text, images }, { session }) => ({
    disposition: await session.steer(text, images, "rpc"),
  })),
  follow_up: taking(message, async ({ message: text, images }, { session }) => ({
    disposition: await session.followUp(text, images, "rpc"),
  })),
  abort: ({ session }) => session.abort(),
  abort_retry: ({ session }) => session.abortRetry(),
  clear_queue({ session }) {
    const { steering, followUp } = session.clearQueue();
    return { steering, followUp };
  },
  pause_queued_messages: ({ session }) => session.pauseQueue(),
  resume_queued_messages: ({ session }) => ({ released: session.resumeQueue() }),

  set_steering_mode: setting({ mode: z.enum(QUEUE_MODES) }, ({ mode }) => ({ steeringMode: mode })),
  set_follow_up_mode: setting({ mode: z.enum(QUEUE_MODES) }, ({ mode }) => ({ followUpMode: mode })),
  set_auto_retry: setting({ enabled: z.boolean() }, (retry) => ({ retry })),
  set_auto_compaction: setting({ enabled: z.boolean() }, (compaction) => ({ compaction })),

  bash,
  user_bash: bash,
  abort_bash: taking({ requestId: z.coerce.string().optional() }, ({ requestId }, { session }) =>
    session.abortBash(requestId),
  ),

  get_commands: ({ session }) => ({ commands: commandInfos(session.extensionHost.commands) }),
  get_command_completions: taking(
    { commandName: z.string(), argumentPrefix: z.string().default("") },
    async ({ commandName, argumentPrefix }, { session }) => {
      const found = session.extensionHost.commands.find(({ name }) => name === commandName);
      return { completions: (await found?.getArgumentCompletions?.(argumentPrefix)) ?? [] };
    },
  ),
  get_shortcuts: ({ session }) => ({
    shortcuts: session.extensionHost.registry.shortcuts.map(({ key, description }) => ({ key, description })),
  }),
  invoke_shortcut: taking({ key: z.string().toLowerCase() }, async ({ key }, { session }) => {
    const shortcut = session.extensionHost.registry.shortcuts.find((each) => each.key === key);
    if (!shortcut) throw new UserError(`No extension has the shortcut ${key}. See get_shortcuts.`);
    await shortcut.run();
  }),
};
