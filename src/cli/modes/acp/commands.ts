// The slash commands that an editor has no control of its own for.

import type * as acp from "@agentclientprotocol/sdk";
import { describeDiagnostic } from "../../../platform/errors.ts";
import type { AgentSession } from "../../../runtime/agent/agent-session.ts";
import { TrustStore } from "../../../runtime/config/trust.ts";

interface EditorCommand {
  description: string;
  hint?: string;
  /** Resolves with what to tell the user. */
  run(session: AgentSession, args: string): Promise<string>;
}

async function reload(session: AgentSession): Promise<string> {
  await session.reload();
  return ["Reloaded.", ...session.diagnostics.map(describeDiagnostic)].join("\n");
}

export const EDITOR_COMMANDS = new Map<string, EditorCommand>(
  Object.entries({
    compact: {
      description: "Make room in the context",
      hint: "what matters most",
      async run(session, focus) {
        const { tokensBefore, estimatedTokensAfter } = await session.compact(focus);
        return `Compacted from about ${tokensBefore} to ${estimatedTokensAfter} tokens.`;
      },
    },
    name: {
      description: "Name this session",
      hint: "name",
      async run(session, name) {
        if (name) session.setSessionName(name);
        return session.sessionName ? `This session is named ${session.sessionName}.` : "This session has no name.";
      },
    },
    reload: { description: "Read settings, extensions, skills and context files again", run: reload },
    trust: {
      description: "Trust this project, and load its settings, extensions and context files",
      async run(session) {
        await new TrustStore(session.agentDir).save(session.cwd, true);
        session.settingsManager.setProjectTrusted(true);
        return `${session.cwd} is trusted. ${await reload(session)}`;
      },
    },
  } satisfies Record<string, EditorCommand>),
);

export function availableCommands(session: AgentSession): acp.AvailableCommand[] {
  const ours = [...EDITOR_COMMANDS].map(([name, { description, hint }]) => ({
    name,
    description,
    ...(hint && { input: { hint } }),
  }));
  const added = session.extensionHost.listCommands().filter(({ name }) => !EDITOR_COMMANDS.has(name));
  return [...ours, ...added.map(({ name, description = name }) => ({ name, description, input: { hint: "" } }))];
}
