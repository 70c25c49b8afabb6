// The choices that an editor shows beside its prompt box.

import type * as acp from "@agentclientprotocol/sdk";
import { UserError } from "../../../platform/errors.ts";
import { isThinkingLevel, modelKey } from "../../../providers/model.ts";
import type { AgentSession } from "../../../runtime/agent/agent-session.ts";

export function configOptionsOf(session: AgentSession): acp.SessionConfigOption[] {
  const { model, thinkingLevel, modelRuntime } = session;
  if (!model) return [];
  const models = new Map([...modelRuntime.getAvailable(), model].map((each) => [modelKey(each), each]));
  return [
    {
      type: "select",
      id: "model",
      name: "Model",
      category: "model",
      currentValue: modelKey(model),
      options: [...models].map(([value, { name, provider }]) => ({ value, name, description: provider })),
    },
    {
      type: "select",
      id: "thinking",
      name: "Thinking",
      category: "thought_level",
      currentValue: thinkingLevel,
      options: session.getAvailableThinkingLevels().map((level) => ({ value: level, name: level })),
    },
  ];
}

export async function applyConfigOption(
  session: AgentSession,
  id: string,
  value: string,
): Promise<acp.SetSessionConfigOptionResponse> {
  const model = id === "model" && session.modelRuntime.getAvailable().find((each) => modelKey(each) === value);
  if (model) await session.setModel(model);
  else if (id === "thinking" && isThinkingLevel(value)) await session.setThinkingLevel(value);
  else throw new UserError(`"${value}" is not one of the choices for "${id}".`);
  return { configOptions: configOptionsOf(session) };
}
