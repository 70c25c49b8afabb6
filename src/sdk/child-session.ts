// How a child session is made from its parent: what it inherits, and what it is denied.

import { UserError } from "../platform/errors.ts";
import type { AgentSession } from "../runtime/agent/agent-session.ts";
import { type ExtensionSource, inlineExtension } from "../runtime/extensions/source.ts";
import type { ResourceLoader } from "../runtime/resources/resource-loader.ts";
import { quoteSkill } from "../runtime/resources/skill-text.ts";
import type { Tasks } from "../runtime/tasks/api.ts";
import { inheritExtension, isNamedBy } from "../runtime/tasks/inherited-extensions.ts";
import { type ChildSpec, TaskRunner } from "../runtime/tasks/runner.ts";
import { choosesTool } from "../runtime/tasks/tool-choice.ts";
import { DEFAULT_TOOL_NAMES } from "../tools/builtin-tools.ts";
import type { SessionOptions } from "./create-session.ts";
import type { ServicesOptions } from "./services.ts";

type CreateSession = (options: ServicesOptions & SessionOptions) => Promise<{ session: AgentSession }>;

/** A child has nobody to ask. */
const PARENT_ONLY_TOOLS = ["ask_user_question"];

export function createTasks(parent: AgentSession, create: CreateSession): Tasks {
  return new TaskRunner(parent, (spec) => createChild(parent, spec, create));
}

async function createChild(parent: AgentSession, spec: ChildSpec, create: CreateSession): Promise<AgentSession> {
  const { options, cwd, sessionManager, model, thinkingLevel, fallbackModels, ownTools } = spec;
  const { agentDir, modelRuntime, settingsManager, extensionHost } = parent;
  const { name, group, supervised = false } = options;
  const { session } = await create({
    cwd,
    agentDir,
    modelRuntime,
    settingsManager,
    sessionManager,
    model,
    thinkingLevel,
    fallbackModels: [...fallbackModels, ...settingsManager.values.fallbackModels],
    projectTrusted: settingsManager.projectTrusted,
    resourceLoader: resourcesFor(parent, spec),
    extensions: [...extensionHost.extensions.map(inheritExtension), recordChanges(spec)],
    child: { parentSessionId: parent.sessionId, name, group, supervised, inWorktree: Boolean(options.worktree) },
    shared: extensionHost.shared,
    caller: extensionHost.options.caller,
    customTools: ownTools.map((tool) => ({ ...tool, mandatory: true })),
    allowTool: toolFilter(parent, spec),
  });
  const broken = session.extensionHost.diagnostics.find(({ type }) => type === "error");
  if (broken) {
    await session.dispose();
    throw new UserError(
      `The task cannot start, since it would lack an extension that may be a guard. ${broken.message}`,
    );
  }
  await session.bindExtensions();
  session.setActiveToolsByName([...session.getActiveToolNames(), ...parent.getActiveToolNames()]);
  return session;
}

function recordChanges({ changedFiles }: ChildSpec): ExtensionSource {
  return inlineExtension("changed-files", (pi) => {
    pi.on("file_change", ({ changes }) => {
      for (const { path } of changes) changedFiles.add(path);
    });
  });
}

/** What the parent is denied, or has turned off, the child is denied too. */
function toolFilter(parent: AgentSession, { options }: ChildSpec): (name: string) => boolean {
  const active = parent.getActiveToolNames();
  const known = parent.getAllTools();
  const off = known.filter(
    ({ name, exposure }) => !active.includes(name) && exposure !== "deferred" && exposure !== "codemode",
  );
  const denied = new Set([...PARENT_ONLY_TOOLS, ...off.map(({ name }) => name)]);
  const knownNames = known.map(({ name }) => name);
  const { extensions: wanted } = options;

  return (name) => {
    if (denied.has(name) || !parent.isToolAllowed(name)) return false;
    // A tool that stands in for a built-in one, such as a sandboxed shell, counts as that one.
    const builtin = DEFAULT_TOOL_NAMES.includes(name);
    const owner = builtin ? undefined : parent.extensionHost.extensions.find(({ tools }) => tools.has(name));
    if (owner && wanted && !wanted.some((reference) => isNamedBy(owner, reference))) return false;
    return choosesTool(options, name, owner === undefined, knownNames);
  };
}

/** The parent's resources as they are, so that a child reads nothing from disk and loads no project of its own. */
function resourcesFor(parent: AgentSession, { options, skills }: ChildSpec): ResourceLoader {
  const { systemPrompt: own, projectContext = true, listSkills = true } = options;
  const inherited = parent.resourceLoader.current;
  const replaces = own?.mode === "replace";
  const current = {
    ...inherited,
    extensions: [],
    prompts: [],
    diagnostics: [],
    skills: listSkills ? inherited.skills : [],
    contextFiles: projectContext ? inherited.contextFiles : [],
    noContextFiles: inherited.noContextFiles || !projectContext,
    systemPrompt: replaces ? own.text : inherited.systemPrompt,
    appendSystemPrompt: [
      ...(replaces ? [] : inherited.appendSystemPrompt),
      ...(own && !replaces ? [own.text] : []),
      ...skills.map(quoteSkill),
    ],
  };
  return { current, reload: async () => {}, extend: () => {} };
}
