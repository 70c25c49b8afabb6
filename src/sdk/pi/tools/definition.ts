import { AsyncLocalStorage } from "node:async_hooks";
import type * as z from "zod";
import { UserError } from "../../../platform/errors.ts";
import { getAgentDir } from "../../../platform/paths.ts";
import { SecretMasker } from "../../../platform/secrets/masker.ts";
import type { ToolDeclaration } from "../../../providers/messages.ts";
import { SettingsManager } from "../../../runtime/config/settings-manager.ts";
import type { ExtensionContext } from "../../../runtime/extensions/api/context.ts";
import { currentSession } from "../../../runtime/extensions/current-session.ts";
import type { ToolEnvironment } from "../../../tools/environment.ts";
import { resolveToolPath } from "../../../tools/files/file-path.ts";
import { FileWriter } from "../../../tools/files/writer.ts";
import { SpillStore } from "../../../tools/output/spill-store.ts";
import { SchemeRouter } from "../../../tools/targets/scheme-router.ts";
import {
  parametersOf,
  parseArguments,
  type ToolFacts,
  type ToolInput,
  type ToolInvocation,
  type ToolKind,
  type ToolResult,
} from "../../../tools/tool.ts";

/** A tool that an extension may register as it is, or wrap. Wrappers often leave out the last three arguments. */
export interface WrappableTool extends ToolDeclaration, ToolFacts {
  label: string;
  execute(
    toolCallId: string,
    params: ToolInput,
    signal?: AbortSignal,
    onUpdate?: ToolInvocation["onUpdate"],
    ctx?: ExtensionContext,
  ): Promise<ToolResult>;
}

export interface ToolCall extends ToolInvocation {
  environment: ToolEnvironment;
  ctx?: ExtensionContext;
}

/** Set while pi's bare loop runs a tool. A model chose that call, and no guard has seen it. */
export const unguardedCall = new AsyncLocalStorage<true>();

export function wrappableTool<Input extends ToolInput>(
  cwd: string,
  { schema, ...facts }: { name: string; description: string; kind: ToolKind; schema: z.ZodType<Input> },
  run: (input: Input, call: ToolCall) => Promise<ToolResult>,
): WrappableTool {
  const { name, kind } = facts;
  const declared = {
    ...facts,
    label: name,
    parameters: parametersOf(schema),
    readOnly: kind === "read" || kind === "search",
    paths: ({ path = "." }: ToolInput) => (kind === "execute" ? [] : [String(path)]),
  };
  return {
    ...declared,
    async execute(toolCallId, params, signal = new AbortController().signal, onUpdate = () => {}, ctx = undefined) {
      const session = currentSession();
      const environment = environmentOf(cwd, session?.environment);
      const input = parseArguments(name, schema, params);
      if (!unguardedCall.getStore()) return run(input, { toolCallId, signal, onUpdate, environment, ctx });
      if (!session) throw new UserError(`${name} was not run, since there is no session whose guards could check it.`);
      // Guards take a relative path to start at the session's folder.
      const place = kind === "execute" ? { cwd } : { path: resolveToolPath(String(input.path ?? "."), cwd) };
      const shown = cwd === session.environment.cwd ? input : { ...input, ...place };
      const execute = (checked: Input, call: ToolInvocation): Promise<ToolResult> =>
        run(checked, { ...call, environment });
      const tool = { ...declared, parse: (checked: ToolInput) => checked, execute };
      return unguardedCall.exit(() => session.executeTool(toolCallId, name, shown, { signal, onUpdate, tool }));
    },
  };
}

/** The session's sandbox, hidden paths, writer and secrets hold. What its own model has been shown does not count. */
function environmentOf(cwd: string, session: ToolEnvironment | undefined): ToolEnvironment {
  const shared =
    session ??
    ({
      sessionId: "",
      model: undefined,
      thinkingLevel: "off",
      settings: SettingsManager.create().values,
      writer: new FileWriter(cwd, getAgentDir()),
      spills: new SpillStore("extension"),
      schemes: new SchemeRouter(),
      secrets: new SecretMasker({ cwd, agentDir: getAgentDir() }),
      wrapShell: (operations) => operations,
      isHidden: () => false,
    } satisfies Partial<ToolEnvironment>);
  const history = { pastDetails: () => [], resultsInContext: () => [], onBranchChange: undefined };
  return { ...shared, ...history, cwd, isToolActive: () => false };
}
