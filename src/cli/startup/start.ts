// From a command line to a session that is ready for any mode.

import { getAgentDir } from "../../platform/paths.ts";
import { AgentSessionRuntime, type SessionRequest } from "../../runtime/agent/session-runtime.ts";
import { type TrustPrompt, TrustStore } from "../../runtime/config/trust.ts";
import { SessionStore } from "../../runtime/session/session-store.ts";
import type { ServicesOptions } from "../../sdk/services.ts";
import type { Arguments } from "../arguments.ts";
import { namesStoredSession, openNamedSession, type SessionPrompts } from "./open-session.ts";
import { CliSessionFactory, type CreatedSession } from "./session-factory.ts";
import { servicesOptionsOf } from "./session-options.ts";
import { storageOf, storeBeforeTrust } from "./storage.ts";

export interface StartOptions extends Pick<ServicesOptions, "cwd" | "extensions" | "trustFrontend"> {
  /** Nobody converses with the session: it is there to lend its extensions and models to a subcommand. */
  internal?: boolean;
  /** Left out when there is nobody to ask. */
  prompts?: SessionPrompts & { askTrust: TrustPrompt; showProgress?(step: string | undefined): void };
  /** Shown each session before it is used. It rejects to refuse one. */
  admit?(made: CreatedSession): Promise<void>;
}

export interface Started extends Pick<CreatedSession, "inputs" | "warnings"> {
  runtime: AgentSessionRuntime<CreatedSession>;
}

export async function start(args: Arguments, startOptions: StartOptions = {}): Promise<Started> {
  const { cwd: launchedIn = process.cwd(), extensions, trustFrontend, internal, prompts, admit } = startOptions;
  const { options } = args;
  const agentDir = getAgentDir();
  const worktree =
    options.worktree === undefined
      ? undefined
      : await (await import("./worktree.ts")).enterWorktree(launchedIn, options.worktree);
  const cwd = worktree?.cwd ?? launchedIn;
  const factory = new CliSessionFactory(args, {
    ...servicesOptionsOf(options, prompts?.showProgress),
    cwd,
    // A worktree holds the same project, so the decision saved for the checkout holds for it.
    projectTrusted: worktree && new TrustStore(agentDir).find(launchedIn)?.trusted,
    agentDir,
    extensions,
    trustFrontend,
    askTrust: prompts?.askTrust,
  });

  const stored = namesStoredSession(options)
    ? await openNamedSession(options, await storeBeforeTrust(options, cwd), cwd, prompts)
    : undefined;
  const services = await factory.servicesFor(stored?.getCwd() ?? cwd);
  const storage = storageOf(options, services);
  const id = options["session-id"];
  const sessionManager = stored ?? new SessionStore({ cwd, ...storage }).create({ id, internal });

  const first = await factory.make(services, { cwd: services.cwd, agentDir, sessionManager });
  if (id !== undefined && !stored && storage.persist) {
    first.warnings.push({ type: "warning", message: `This project has no session ${id}, so atomic created it.` });
  }
  if (worktree)
    first.warnings.push({ type: "warning", message: `Working in ${cwd}, on the branch ${worktree.branch}.` });
  await admit?.(first);
  if (options.name !== undefined) first.session.setSessionName(options.name);

  const makeNext = async (request: SessionRequest): Promise<CreatedSession> => {
    const made = await factory.make(await factory.servicesFor(request.cwd), request);
    await admit?.(made);
    return made;
  };
  return { runtime: new AgentSessionRuntime(first, makeNext, storage), inputs: first.inputs, warnings: first.warnings };
}
