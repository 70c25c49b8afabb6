// What a command in .claude/commands may hold beyond a template's placeholders: !`command`, @file and $0.

import { CLAUDE_COMMAND, parseSlashCommand } from "atomic-agent/internal";
import type { ExtensionAPI } from "atomic-agent/plugin";

export default function claudeCommands(pi: ExtensionAPI): void {
  pi.on("input", async ({ text, source }, ctx) => {
    // Text from an extension may be a model's, and must not start a command.
    const typed = source === "extension" ? undefined : parseSlashCommand(text);
    const command = typed && pi.getCommands().find(({ name }) => name === typed.name);
    if (!typed || command?.source !== "prompt" || !CLAUDE_COMMAND.test(command.sourceInfo.path)) return undefined;
    const { expandCommand } = await import("./expand.ts");
    return { action: "transform", text: await expandCommand(command.sourceInfo.path, typed.args, pi, ctx) } as const;
  });
}
