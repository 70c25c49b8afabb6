// The slash commands that every mode has. To add one, add it to this table.

import { describeDiagnostic, UserError } from "../../platform/errors.ts";
import { abbreviateHome, resolvePath } from "../../platform/paths.ts";
import { plural } from "../../platform/plural.ts";
import { modelKey } from "../../providers/model.ts";
import type { Command } from "../extensions/commands.ts";
import { fileArgument } from "../resources/expand.ts";
import type { AgentSession } from "./agent-session.ts";

interface BuiltinCommand extends Pick<Command, "description" | "argumentHint"> {
  /** Gives the result to show. */
  run(session: AgentSession, args: string): Promise<string> | string;
}

export const BUILTIN_COMMANDS = {
  compact: {
    description: "Make room in the context",
    argumentHint: "[focus]",
    async run(session, focus) {
      const { tokensBefore, estimatedTokensAfter } = await session.compact(focus);
      return `Compacted from about ${tokensBefore} to ${estimatedTokensAfter} tokens.`;
    },
  },
  name: {
    description: "Name this session",
    argumentHint: "[name]",
    run(session, name) {
      if (name) session.setSessionName(name.replace(/\s+/g, " "));
      return session.sessionName ? `This session is named ${session.sessionName}.` : "This session has no name.";
    },
  },
  session: { description: "Show this session's file, tokens and cost", run: describeSession },
  export: {
    description: "Save this session as HTML, Markdown or JSONL",
    argumentHint: "[file]",
    async run(session, file) {
      const path = file ? resolvePath(fileArgument(file), session.cwd) : undefined;
      if (path && (await Bun.file(path).exists())) throw new UserError(`${path} exists. Choose another name.`);
      const { exportSession } = await import("../session/export/export-session.ts");
      return `Exported to ${abbreviateHome(await exportSession(session, path))}`;
    },
  },
  reload: {
    description: "Read settings, keys, extensions, skills and prompts again",
    async run(session) {
      await session.reload();
      return ["Reloaded.", ...session.diagnostics.map(describeDiagnostic)].join("\n");
    },
  },
} satisfies Record<string, BuiltinCommand>;

export function builtinCommandsOf(session: AgentSession): Command[] {
  return Object.entries<BuiltinCommand>(BUILTIN_COMMANDS).map(([name, command]) => ({
    ...command,
    name,
    source: "builtin",
    async run(args) {
      const result = await command.run(session, args);
      // Only now, since a reload replaces the host.
      session.extensionHost.print(result);
    },
  }));
}

function describeSession(session: AgentSession): string {
  const { sessionFile, sessionId, tokens, cost, costUnknown, contextUsage, ...counts } = session.getSessionStats();
  const number = (count: number): string => count.toLocaleString("en");
  const dollars = `$${cost.toFixed(4)}`;
  const facts = {
    Name: session.sessionName,
    Id: sessionId,
    File: sessionFile ? abbreviateHome(sessionFile) : "not saved",
    Model: session.model && modelKey(session.model),
    Messages: `${number(counts.userMessages)} yours, ${number(counts.assistantMessages)} the agent's, ${plural(counts.toolCalls, "tool call")}`,
    Tokens: `${number(tokens.input)} in, ${number(tokens.output)} out`,
    Cache: `${number(tokens.cacheRead)} read, ${number(tokens.cacheWrite)} written`,
    Context:
      contextUsage &&
      `${number(contextUsage.tokens ?? contextUsage.estimatedTokens ?? 0)} of ${number(contextUsage.contextWindow)}`,
    Cost: costUnknown ? `unknown${cost > 0 ? `, at least ${dollars}` : ""}` : dollars,
  };
  return Object.entries(facts)
    .flatMap(([name, value]) => (value ? `${name.padEnd(9)} ${value}` : []))
    .join("\n");
}
