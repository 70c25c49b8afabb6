// Permission modes, and allow, ask and deny rules. docs/permissions.md is the guide.

import { isJsonObject } from "atomic-agent/internal";
import type { Contributions, ExtensionAPI } from "atomic-agent/plugin";
import type { Guard } from "./guard.ts";
import { offerModes, tellModel } from "./modes.ts";
import { Permissions } from "./state.ts";

export const contributes: Contributions = { guard: true };

export default function permissions(pi: ExtensionAPI): void {
  const state = pi.shared(Permissions, () => new Permissions());
  const callers = pi.inherited(Permissions, () => new Permissions());
  if (!pi.child) offerModes(pi, state, callers);
  pi.on("before_agent_start", (_, ctx) => tellModel(pi, state, callers, ctx));
  if (callers.length > 0) {
    const early = { block: true, reason: "No tool runs before the session that started this one has begun." };
    pi.on("tool_call", () => (callers.every(({ root }) => root) ? undefined : early));
  }
  // A session that an extension starts can do only what its own settings and each of its callers allow.
  for (const each of [state, ...callers]) enforce(pi, each);
}

function enforce(pi: ExtensionAPI, state: Permissions): void {
  let loading: Promise<Guard> | undefined;
  let guard: Guard | undefined;
  const loadGuard = async (): Promise<Guard> => {
    loading ??= import("./guard.ts").then(({ createGuard }) => createGuard(pi, state));
    guard = await loading;
    return guard;
  };

  pi.on("session_start", async () => void (state.isInUse && (await loadGuard())));
  // A factory that threw would leave the terminal interface running with no guard at all.
  pi.on("turn_start", (_, ctx) => {
    if (!state.fault) return;
    ctx.setResult({ status: "error", reason: state.fault });
    ctx.abort();
  });
  pi.on("tool_call", async (call, ctx) => {
    if (state.fault) return { block: true, reason: state.fault };
    return state.isInUse ? (await loadGuard()).checkCall(call, ctx) : undefined;
  });
  pi.on("before_file_change", (change, ctx) => guard?.checkChange(change, ctx));
  // The lsp plugin starts no language server while commands are confined.
  pi.events.on("sandbox:query", (query) => {
    if (isJsonObject(query) && state.mode === "sandbox") query.isSandboxed = true;
  });
  // The claude-commands plugin asks before it runs a command that a template holds, and the web plugin before
  // it goes to a host that the call did not name.
  pi.events.on("permissions:query", (query) => {
    if (!isJsonObject(query)) return;
    const denialBy = (loaded: Guard): Promise<string | undefined> | string | undefined =>
      typeof query.host === "string" ? loaded.hostDenial(query.host) : loaded.denial(String(query.command));
    const own = state.fault ?? (state.isInUse && loadGuard().then(denialBy));
    query.denial = Promise.all([query.denial, own]).then((denials) => denials.find(Boolean));
  });
  pi.hidePaths((path) => guard?.hides(path) ?? false);
  pi.wrapShell((shell, toolCallId) => {
    if (state.mode !== "sandbox") return shell;
    return { exec: async (...args) => (await loadGuard()).confine(shell, toolCallId).exec(...args) };
  });
}
