// The slash commands that every mode has. To add one, add it to this table.

import { describeDiagnostic, UserError } from "../../platform/errors.ts";
import { abbreviateHome, resolvePath } from "../../platform/paths.ts";
import { plural } from "../../platform/plural.ts";
import { APP_NAME, VERSION } from "../../platform/product.ts";
import { modelKey } from "../../providers/model.ts";
import { sanitize } from "../../render/sanitize.ts";
import type { Command } from "../extensions/commands.ts";
import { fileArgument } from "../resources/expand.ts";
import { exportSession } from "../session/export/export-session.ts";
import type { AgentSession } from "./agent-session.ts";

interface BuiltinCommand extends Pick<Command, "description" | "argumentHint"> {
  /** Gives the result to show. */
  run(session: AgentSession, args: string): Promise<string> | string;
}

export const BUILTIN_COMMANDS = {
  compact: {
    description: "Free space in the context window",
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
  cost: { description: "Show this session's tokens and cost", run: (session) => table(spendingOf(session)) },
  status: { description: "Show the version, folder, model and session", run: describeStatus },
  help: { description: "List the commands", run: listCommands },
  export: {
    description: "Save this session as HTML, Markdown or JSONL",
    argumentHint: "[file]",
    async run(session, file) {
      const path = file ? resolvePath(fileArgument(file), session.cwd) : undefined;
      if (path && (await Bun.file(path).exists())) throw new UserError(`${path} exists. Choose another name.`);
      return `Exported to ${abbreviateHome(await exportSession(session, path))}`;
    },
  },
  reload: {
    description: "Reload settings, keys, extensions, skills and prompts",
    async run(session) {
      if (!(await mayReload(session))) return "Not reloaded.";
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
      session.extensionHost.print(sanitize(result));
    },
  }));
}

/** Extensions with work under way may ask the user, and refuse. */
export async function mayReload({ extensionHost }: AgentSession): Promise<boolean> {
  return !(await extensionHost.emit({ type: "session_before_reload", reason: "reload" }))?.cancel;
}

type Facts = Record<string, string | undefined>;

const number = (count: number): string => count.toLocaleString("en");

function describeStatus(session: AgentSession): string {
  const trust = session.settingsManager.projectTrusted ? "trusted" : "not trusted";
  const folder = `${abbreviateHome(session.cwd)} (${trust})`;
  const facts = { Version: `${APP_NAME} ${VERSION}`, Folder: folder, Thinking: session.thinkingLevel };
  return `${table(facts)}\n${describeSession(session)}`;
}

function describeSession(session: AgentSession): string {
  const { sessionFile, sessionId, userMessages, assistantMessages, toolCalls } = session.getSessionStats();
  return table({
    Name: session.sessionName,
    Id: sessionId,
    File: sessionFile ? abbreviateHome(sessionFile) : "not saved",
    Model: session.model && modelKey(session.model),
    Messages: `${number(userMessages)} from you, ${number(assistantMessages)} from the agent, ${plural(toolCalls, "tool call")}`,
    ...spendingOf(session),
  });
}

function spendingOf(session: AgentSession): Facts {
  const { tokens, cost, costUnknown, contextUsage } = session.getSessionStats();
  const dollars = `$${cost.toFixed(4)}`;
  return {
    Tokens: `${number(tokens.input)} in, ${number(tokens.output)} out`,
    Cache: `${number(tokens.cacheRead)} read, ${number(tokens.cacheWrite)} written`,
    Context:
      contextUsage &&
      `${number(contextUsage.tokens ?? contextUsage.estimatedTokens ?? 0)} of ${number(contextUsage.contextWindow)}`,
    Cost: costUnknown ? `unknown${cost > 0 ? `, at least ${dollars}` : ""}` : dollars,
  };
}

function listCommands({ extensionHost }: AgentSession): string {
  const rows = extensionHost.commands.map(({ name, argumentHint = "", description }) => [
    `/${name} ${argumentHint}`,
    description || " ",
  ]);
  return table(Object.fromEntries(rows), 22);
}

function table(facts: Facts, width = 9): string {
  return Object.entries(facts)
    .flatMap(([name, value]) => (value ? `${name.padEnd(width)} ${value}` : []))
    .join("\n");
}
