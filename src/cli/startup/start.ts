// From a command line to a session that is ready for any mode.

import { relative } from "node:path";
import type { Diagnostic } from "../../platform/errors.ts";
import { getAgentDir } from "../../platform/paths.ts";
import { AgentSessionRuntime, type SessionRequest } from "../../runtime/agent/session-runtime.ts";
import type { SettingsManager } from "../../runtime/config/settings-manager.ts";
import type { TrustPrompt } from "../../runtime/config/trust.ts";
import { SessionStore } from "../../runtime/session/session-store.ts";
import { type CreateAgentSessionResult, createAgentSessionFromServices } from "../../sdk/create-session.ts";
import { type AgentSessionServices, createAgentSessionServices, type ServicesOptions } from "../../sdk/services.ts";
import { type Arguments, type Inputs, resolveInputs } from "../arguments.ts";
import type { Options } from "../options.ts";
import { applyProxy } from "../proxy.ts";
import { openNamedSession, type SessionPrompts } from "./open-session.ts";
import { modelWishesOf, servicesOptionsOf, toolChoiceOf, trustOverrideOf } from "./session-options.ts";
import { storageOf, storeBeforeTrust } from "./storage.ts";

export interface StartOptions extends Pick<ServicesOptions, "extensions" | "trustFrontend"> {
  cwd?: string;
  /** Nobody converses with the session: it is there to lend its extensions and models to a subcommand. */
  internal?: boolean;
  /** Left out when there is nobody to ask. */
  prompts?: SessionPrompts & { askTrust: TrustPrompt };
}

interface Made extends CreateAgentSessionResult {
  inputs: Inputs;
  warnings: Diagnostic[];
}

export interface Started {
  runtime: AgentSessionRuntime<Made>;
  inputs: Inputs;
  /** What the options gave cause to say. The session has diagnostics of its own. */
  warnings: Diagnostic[];
}

export async function start(
  args: Arguments,
  { cwd = process.cwd(), internal, prompts, ...more }: StartOptions = {},
): Promise<Started> {
  const { options } = args;
  const agentDir = getAgentDir();
  const servicesFor = servicesMaker(options, cwd, { ...more, agentDir, askTrust: prompts?.askTrust });

  const stored = namesStoredSession(options)
    ? await openNamedSession(options, await storeBeforeTrust(options, cwd), cwd, prompts)
    : undefined;
  const services = await servicesFor(stored?.getCwd() ?? cwd);
  applyProxy(services.settingsManager.values.httpProxy);
  const storage = storageOf(options, services);
  const sessionManager =
    stored ?? new SessionStore({ cwd, ...storage }).create({ id: options["session-id"], internal });

  const first = await makeSession(args, services, { cwd: services.cwd, agentDir, sessionManager });
  if (options.name !== undefined) first.session.setSessionName(options.name);
  const runtime = new AgentSessionRuntime(
    first,
    async (request) => makeSession(args, await servicesFor(request.cwd), request),
    storage,
  );

  const warnings = [...first.warnings, ...trustWarning(services, prompts !== undefined || options.mode === "acp")];
  if (options["session-id"] !== undefined && !stored) {
    warnings.push({
      type: "warning",
      message: `This project has no session ${options["session-id"]}, so it has been started.`,
    });
  }
  return { runtime, inputs: first.inputs, warnings };
}

/** Trust is settled once for each folder. `--approve` covers the folder that it was given in, and the first session's. */
function servicesMaker(
  options: Options,
  launchCwd: string,
  base: ServicesOptions,
): (cwd: string) => Promise<AgentSessionServices> {
  const override = trustOverrideOf(options);
  const earlier = new Map<string, SettingsManager>();
  let modelRuntime: ServicesOptions["modelRuntime"];
  return async (cwd) => {
    const covered = override === false || cwd === launchCwd || earlier.size === 0;
    const projectTrusted = earlier.get(cwd)?.projectTrusted ?? (covered ? override : undefined);
    const services = await createAgentSessionServices({
      ...servicesOptionsOf(options),
      ...base,
      cwd,
      projectTrusted,
      modelRuntime,
    });
    earlier.set(cwd, services.settingsManager);
    modelRuntime = services.modelRuntime;
    return services;
  };
}

async function makeSession(
  { options, words }: Arguments,
  services: AgentSessionServices,
  request: SessionRequest,
): Promise<Made> {
  const { sessionManager, sessionStartEvent, carriedModel } = request;
  const { diagnostics: warnings, ...wishes } = modelWishesOf(options, services.modelRuntime);
  const made = await createAgentSessionFromServices({
    services,
    sessionManager,
    sessionStartEvent,
    ...toolChoiceOf(options),
    ...wishes,
    ...carriedModel,
  });

  const { registry, diagnostics } = made.session.extensionHost;
  // The flag of an extension that failed to load must not hide that failure, nor end a change of session.
  const lenient = sessionStartEvent !== undefined || diagnostics.some(({ type }) => type === "error");
  const inputs = resolveInputs(
    words,
    (name) => registry.flags.find((flag) => flag.name === name)?.type ?? (lenient ? "boolean" : undefined),
  );
  registry.flagValues = inputs.flags;

  // MCP servers connect later, so their tools' names cannot be checked yet.
  for (const name of made.session.unknownToolNames.filter((unknown) => !unknown.startsWith("mcp__"))) {
    warnings.push({
      type: "warning",
      message: `There is no tool named "${name}". Check its spelling in the tool options.`,
    });
  }
  return { ...made, inputs, warnings };
}

function namesStoredSession(options: Options): boolean {
  return (["continue", "resume", "session", "session-id", "fork", "import"] as const).some((name) => name in options);
}

function trustWarning({ cwd, withheld }: AgentSessionServices, hasTrustCommand: boolean): Diagnostic[] {
  if (withheld.length === 0) return [];
  const names = withheld.map((path) => relative(cwd, path)).join(", ");
  const remedy = hasTrustCommand ? "Use /trust to change that." : "Pass --approve to load them.";
  return [{ type: "warning", message: `This project is not trusted, so these were left out: ${names}. ${remedy}` }];
}
