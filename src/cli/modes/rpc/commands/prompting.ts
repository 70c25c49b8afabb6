// Commands that give the agent work, or stop it.

import * as z from "zod";
import { QUEUE_MODES } from "../../../../runtime/config/settings.ts";
import { type Command, changeSettings, command } from "../command.ts";

const image = z.object({ type: z.literal("image").default("image"), data: z.string(), mimeType: z.string() });
const message = { message: z.string(), images: z.array(image).optional() };
const mode = z.enum(QUEUE_MODES);

const bash = command(
  { command: z.string(), excludeFromContext: z.boolean().optional() },
  (parameters, { session, id, send }) => {
    // A command's stderr is joined to its stdout, which keeps the two in order.
    const onChunk = (delta: string): void => send({ type: "bash_execution_update", id, delta, channel: "stdout" });
    const options = {
      excludeFromContext: parameters.excludeFromContext,
      id: id === undefined ? undefined : String(id),
    };
    return session.executeBash(parameters.command, onChunk, options);
  },
);

export const promptingCommands = {
  prompt: command(
    { ...message, streamingBehavior: z.enum(["steer", "followUp"]).optional() },
    ({ message: text, ...options }, { session, reply }) =>
      session.prompt(text, { ...options, source: "rpc", onAccepted: (disposition) => reply({ disposition }) }),
  ),
  steer: command(message, async ({ message: text, images }, { session }) => ({
    disposition: await session.steer(text, images, "rpc"),
  })),
  follow_up: command(message, async ({ message: text, images }, { session }) => ({
    disposition: await session.followUp(text, images, "rpc"),
  })),
  abort: command({}, (_, { session }) => session.abort()),
  abort_retry: command({}, (_, { session }) => session.abortRetry()),
  set_auto_retry: command({ enabled: z.boolean() }, (retry, { session }) => changeSettings(session, { retry })),

  clear_queue: command({}, (_, { session }) => {
    const { steering, followUp } = session.clearQueue();
    return { steering, followUp };
  }),
  pause_queued_messages: command({}, (_, { session }) => session.pauseQueue()),
  resume_queued_messages: command({}, (_, { session }) => ({ released: session.resumeQueue() })),
  set_steering_mode: command({ mode }, ({ mode: steeringMode }, { session }) =>
    changeSettings(session, { steeringMode }),
  ),
  set_follow_up_mode: command({ mode }, ({ mode: followUpMode }, { session }) =>
    changeSettings(session, { followUpMode }),
  ),

  bash,
  user_bash: bash,
  abort_bash: command({ requestId: z.coerce.string().optional() }, ({ requestId }, { session }) =>
    session.abortBash(requestId),
  ),
} satisfies Record<string, Command>;
