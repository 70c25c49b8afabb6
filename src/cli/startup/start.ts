// From a command line to a session that is ready for any mode.

import { getAgentDir } from "../../platform/paths.ts";
import { AgentSessionRuntime, type SessionRequest } from "../../runtime/agent/session-runtime.ts";
import { TrustStore } from "../../runtime/config/trust.ts";
import { SessionStore } from "../../runtime/session/session-store.ts";
import type { ServicesOptions } from "../../sdk/services.ts";
import type { StartupPrompts } from "../../ui/app/startup-prompts.ts";
import type { Arguments } from "../arguments.ts";
import { type CreatedSession, SessionFactory } from "./session-factory.ts";
import { servicesOptionsOf } from "./session-options.ts";
import { openNamedSession, storageOf } from "./stored-session.ts";

interface StartOptions extends Pick<ServicesOptions, "cwd" | "extensions"> {
  /** Nobody converses with the session: it is there to lend its extensions and models to a subcommand. */
  internal?: boolean;
  /** Left out when there is nobody to ask. */
  prompts?: StartupPrompts;
}

export interface Started extends Pick<CreatedSession, "inputs" | "warnings"> {
  runtime: AgentSessionRuntime<CreatedSession>;
}

export async function start(args: Arguments, startOptions: StartOptions = {}): Promise<Started> {
  const { cwd: launchedIn = process.cwd(), extensions, internal, prompts } = startOptions;
  const { options } = args;
  const { worktree: name, "session-id": id } = options;
  const agentDir = getAgentDir();
  const worktree = name === undefined ? name : await (await import("./worktree.ts")).enterWorktree(launchedIn, name);
  const cwd = worktree?.cwd ?? launchedIn;
  const factory = new SessionFactory(args, {
    ...servicesOptionsOf(options, prompts?.showProgress),
    cwd,
    // A worktree holds the same project, so the decision saved for the checkout holds for it.
    projectTrusted: worktree && new TrustStore(agentDir).find(launchedIn)?.trusted,
    extensions,
    trustFrontend: prompts?.trustFrontend,
    askTrust: prompts?.askTrust,
  });

  const stored = await openNamedSession(options, cwd, prompts);
  const services = await factory.servicesFor(stored?.getCwd() ?? cwd);
  const storage = storageOf(options, services.cwd, services.settingsManager);
  const sessionManager = stored ?? new SessionStore(storage).create({ id, internal });
  const remarks = [
    ...(id && !stored && storage.persist ? [`This project has no session ${id}, so atomic created it.`] : []),
    ...(worktree ? [`Working in ${cwd}, on the branch ${worktree.branch}.`] : []),
  ];
  const first = await factory.make(services, { cwd: services.cwd, agentDir, sessionManager }, remarks);
  if (options.name !== undefined) first.session.setSessionName(options.name);

  const makeNext = async (request: SessionRequest): Promise<CreatedSession> =>
    factory.make(await factory.servicesFor(request.cwd), request);
  return { runtime: new AgentSessionRuntime(first, makeNext, storage), inputs: first.inputs, warnings: first.warnings };
}
