// Asks before a shell command that looks destructive. With nobody to ask, it refuses.
// A pattern catches slips, not a model that is trying to get past it: for that, see sandbox.ts.

import type { ExtensionAPI } from "atomic-agent/plugin";

const RISKY = [
  /\brm\s+(\S+\s+)*?(-[a-z]*r|--recursive)/i,
  /\bsudo\b/,
  /\bgit\s+(push\b.*\s(-f|--force)|reset\s+--hard|clean\b)/,
];

export default function permissionGate(pi: ExtensionAPI): void {
  const allowed = new Set<string>();

  pi.on("tool_call", async ({ toolName, input }, ctx) => {
    const command = String(input.command);
    if (toolName !== "bash" || allowed.has(command) || !RISKY.some((pattern) => pattern.test(command)))
      return undefined;

    const answer = await ctx.ui.select(`Run this?\n${command}`, ["No", "Once", "Always"], { signal: ctx.signal });
    if (answer === "Always") allowed.add(command);
    if (answer === "Once" || answer === "Always") return undefined;
    return {
      block: true,
      reason: ctx.hasUI ? "The user declined this command." : "This command needs a person's approval.",
    };
  });
}
