// The terminal's own slash commands. Each loads its code, and any dialog, when it is first run.

import type { Diagnostic } from "../../platform/errors.ts";
import { modelKey } from "../../providers/model.ts";
import type { AgentSession } from "../../runtime/agent/agent-session.ts";
import type { AutocompleteItem } from "../../runtime/extensions/api/components.ts";
import type { App } from "../app/app.ts";
import type { CompletableCommand } from "../editor/completion/builtin-completions.ts";
import type { AppActionId } from "../keys/actions.ts";

type Handler = (app: App, args: string) => unknown;

interface BuiltinCommand {
  description: string;
  argumentHint?: string;
  /** The action that runs it, whose key the palette shows. */
  action?: AppActionId;
  load(): Promise<Handler>;
  /** What its argument may be. */
  choices?(session: AgentSession): string[];
}

export interface ListedCommand extends CompletableCommand {
  source: "builtin" | "extension" | "prompt" | "skill";
  action?: AppActionId;
}

const models = () => import("./models.ts");
const accounts = () => import("./accounts.ts");
const branching = () => import("./branching.ts");
const sessions = () => import("./sessions.ts");
const sharing = () => import("./sharing.ts");
const reports = () => import("./reports.ts");
const configuration = () => import("./configuration.ts");
const quit: BuiltinCommand = { description: "Leave atomic", load: async () => (app) => app.quit() };

const COMMANDS = new Map<string, BuiltinCommand>(
  Object.entries<BuiltinCommand>({
    model: {
      description: "Choose the model, for now and as the default",
      argumentHint: "[search]",
      action: "app.model.select",
      load: async () => (await models()).chooseModel,
      choices: (session) => session.modelRuntime.getAvailable().map(modelKey),
    },
    thinking: {
      description: "Choose the thinking level, for now and as the default",
      argumentHint: "[level]",
      action: "app.thinking.select",
      load: async () => (await models()).chooseThinkingLevel,
      choices: (session) => session.getAvailableThinkingLevels(),
    },
    new: {
      description: "Start a new session",
      action: "app.session.new",
      load: async () => (await sessions()).startNew,
    },
    resume: {
      description: "Go on with an earlier session",
      argumentHint: "[id]",
      action: "app.session.resume",
      load: async () => (await sessions()).resume,
    },
    tree: {
      description: "Go to any point of this session",
      action: "app.session.tree",
      load: async () => (await branching()).browseTree,
    },
    fork: {
      description: "Start a new session from an earlier prompt",
      action: "app.session.fork",
      load: async () => (await branching()).fork,
    },
    clone: { description: "Copy this branch into a new session", load: async () => (await sessions()).clone },
    compact: {
      description: "Make room in the context",
      argumentHint: "[focus]",
      load: async () => (await sessions()).compact,
    },
    name: { description: "Name this session", argumentHint: "[name]", load: async () => (await sessions()).rename },
    session: {
      description: "Show this session's file, tokens and cost",
      load: async () => (await reports()).showSession,
    },
    copy: { description: "Copy the last answer", action: "app.message.copy", load: async () => (await sharing()).copy },
    export: {
      description: "Save this session as HTML, Markdown or JSONL",
      argumentHint: "[file]",
      load: async () => (await sharing()).exportSession,
    },
    import: {
      description: "Open a session from a JSONL export",
      argumentHint: "<file>",
      load: async () => (await sessions()).importSession,
    },
    share: { description: "Upload this session as a secret gist", load: async () => (await sharing()).share },
    login: {
      description: "Add an API key or sign in to a provider",
      argumentHint: "[provider]",
      load: async () => (await accounts()).login,
    },
    logout: {
      description: "Remove a saved key or login",
      argumentHint: "[provider]",
      load: async () => (await accounts()).logout,
    },
    "scoped-models": {
      description: "Choose the models to cycle through",
      load: async () => (await models()).chooseScopedModels,
    },
    settings: {
      description: "Change the theme and other settings",
      load: async () => (await configuration()).openSettings,
    },
    trust: {
      description: "Decide whether this project's files are loaded",
      load: async () => (await configuration()).trust,
    },
    reload: {
      description: "Read settings, keys, extensions, skills and prompts again",
      load: async () => (await configuration()).reload,
    },
    hotkeys: { description: "List every key", load: async () => (await reports()).showHotkeys },
    changelog: { description: "Show what each version changed", load: async () => (await reports()).showChangelog },
    quit: { ...quit, action: "app.exit" },
    exit: quit,
  }),
);

/** Whether this is one of ours, written as it takes: with words after it only if it has a use for them. */
export function isBuiltinCommand(name: string, args: string): boolean {
  const command = COMMANDS.get(name);
  return command !== undefined && (args === "" || command.argumentHint !== undefined);
}

/** Keys that are pressed while the command loads are kept for the dialog that it opens. */
export async function runCommand(app: App, name: string, args = ""): Promise<void> {
  const command = COMMANDS.get(name);
  const handler = command && (await app.stage.input.hold(command.load()));
  await handler?.(app, args);
}

/** Everything that may follow a slash. Ours come first, and hide any other of the same name. */
export function allCommands(session: AgentSession): ListedCommand[] {
  const { extensionHost, resourceLoader } = session;
  const ours = [...COMMANDS].map(([name, { choices, ...command }]): ListedCommand => {
    const getArgumentCompletions = choices && ((typed: string) => matching(choices(session), typed));
    return { ...command, name, source: "builtin", getArgumentCompletions };
  });
  const theirs = extensionHost.listCommands().map(({ name, description, source }) => ({
    name,
    description,
    source,
    argumentHint: resourceLoader.current.prompts.find((prompt) => prompt.name === name)?.argumentHint,
    getArgumentCompletions: extensionHost.registry.commands.find((command) => command.name === name)?.complete,
  }));
  return [...ours, ...theirs.filter(({ name }) => !COMMANDS.has(name))];
}

export function hiddenCommands(session: AgentSession): Diagnostic[] {
  const hidden = session.extensionHost.listCommands().filter(({ name }) => COMMANDS.has(name));
  return hidden.map(({ name, sourceInfo: { path } }) => ({
    type: "warning",
    path,
    message: `/${name} is a built-in command, which hides this one. Rename it.`,
  }));
}

async function matching(values: string[], typed: string): Promise<AutocompleteItem[]> {
  const { fuzzyFilter } = await import("../widgets/fuzzy.ts");
  return fuzzyFilter(values, typed, (value) => value).map((value) => ({ value, label: value }));
}
