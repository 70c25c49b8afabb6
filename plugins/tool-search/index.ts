// Reaches tools that are not declared to the model, through two that never change, so that the prompt cache holds.

import { type ExtensionAPI, messageOf, type ToolNamespace } from "atomic-agent/plugin";
import { registerTools, undeclaredTools } from "./tools.ts";

export default function toolSearch(pi: ExtensionAPI): void {
  /** Only ever grows: a group that came and went would rewrite the prompt each time. */
  const groups = new Map<string, ToolNamespace>();
  const failures = new Map<string, string>();
  let registered = false;

  const notice = (): void => {
    const undeclared = undeclaredTools(pi);
    const pending = pi.getPendingNamespaces();
    for (const { namespace } of [...pending, ...undeclared]) {
      if (namespace && !groups.has(namespace.name)) groups.set(namespace.name, namespace);
    }
    for (const { namespace, ready } of pending) {
      ready.then(
        () => failures.delete(namespace.name),
        (error) => failures.set(namespace.name, messageOf(error)),
      );
    }
    if (registered || undeclared.length + pending.length === 0) return;
    registered = true;
    registerTools(pi, failures);
  };

  pi.on("session_start", notice);
  pi.on("before_agent_start", ({ systemPromptOptions }) => {
    notice();
    if (groups.size === 0 || !pi.getActiveTools().some((name) => name === "tool_search" || name === "codemode")) return;
    systemPromptOptions.sections.tool_groups = describeGroups([...groups.values()]);
  });
}

function describeGroups(groups: readonly ToolNamespace[]): string {
  const rows = groups.map(({ name, description }) => `- ${name}${description ? `: ${description}` : ""}`);
  return [
    "More tools are in these groups. Search for one before you conclude that it is missing.",
    ...rows.sort(),
  ].join("\n");
}
