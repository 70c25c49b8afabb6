// Commands that put another session in the current one's place.

import * as z from "zod";
import { UserError } from "../../../../platform/errors.ts";
import { type Command, command } from "../command.ts";

const text = z.string().optional();

export const sessionCommands = {
  new_session: command({ parentSession: text }, (options, { runtime }) => runtime.newSession(options)),
  switch_session: command(
    { sessionPath: text, sessionId: text, cwdOverride: text },
    ({ sessionPath, sessionId, cwdOverride }, { runtime }) => {
      const reference = sessionPath ?? sessionId;
      if (reference === undefined) throw new UserError("Give a sessionPath or a sessionId.");
      return runtime.switchSession(reference, { cwdOverride });
    },
  ),
  import_session: command({ inputPath: z.string(), cwdOverride: text }, ({ inputPath, cwdOverride }, { runtime }) =>
    runtime.importFromJsonl(inputPath, cwdOverride),
  ),
  fork: command({ entryId: z.string() }, async ({ entryId }, { runtime }) => {
    const { selectedText, cancelled } = await runtime.fork(entryId);
    return { text: selectedText, cancelled };
  }),
  clone: command({}, (_, { runtime }) => runtime.clone()),
} satisfies Record<string, Command>;
