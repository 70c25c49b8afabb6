// Commands that reach what extensions, skills and templates add.

import * as z from "zod";
import { UserError } from "../../../../platform/errors.ts";
import { commandInfos } from "../../../../runtime/extensions/commands.ts";
import { type Command, command } from "../command.ts";

export const extensionCommands = {
  get_commands: command({}, (_, { session }) => ({ commands: commandInfos(session.extensionHost.commands) })),
  get_command_completions: command(
    { commandName: z.string(), argumentPrefix: z.string().default("") },
    async ({ commandName, argumentPrefix }, { session }) => {
      const found = session.extensionHost.commands.find(({ name }) => name === commandName);
      return { completions: (await found?.getArgumentCompletions?.(argumentPrefix)) ?? [] };
    },
  ),
  get_shortcuts: command({}, (_, { session }) => ({
    shortcuts: session.extensionHost.registry.shortcuts.map(({ key, description }) => ({ key, description })),
  })),
  invoke_shortcut: command({ key: z.string().toLowerCase() }, async ({ key }, { session }) => {
    const shortcut = session.extensionHost.registry.shortcuts.find((each) => each.key === key);
    if (!shortcut) throw new UserError(`No extension has the shortcut ${key}. See get_shortcuts.`);
    await shortcut.run();
  }),
  reload: command({}, (_, { session }) => session.reload()),
} satisfies Record<string, Command>;
