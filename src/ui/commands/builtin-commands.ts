// The slash commands that need the terminal, and the dialogs that it adds to those of every mode. Each loads its code
// when it is first run.

import { modelKey } from "../../providers/model.ts";
import type { AgentSession } from "../../runtime/agent/agent-session.ts";
import { BUILTIN_COMMANDS } from "../../runtime/agent/builtin-commands.ts";
import type { AutocompleteItem } from "../../runtime/extensions/api/components.ts";
import type { Command } from "../../runtime/extensions/commands.ts";
import type { App } from "../app/app.ts";
import type { AppActionId } from "../keys/actions.ts";

type Handler = (app: App, args: string) => unknown;

interface TerminalCommand {
  description: string;
  argumentHint?: string;
  /** The action that runs it, whose key the palette shows. */
  action?: AppActionId;
  load(): Promise<Handler>;
  /** What its argument may be. */
  choices?(session: AgentSession): string[];
}

const models = () => import("./models.ts");
const accounts = () => import("./accounts.ts");
const branching = () => import("./branching.ts");
const sessions = () => import("./sessions.ts");
const sharing = () => import("./sharing.ts");
const reports = () => import("./reports.ts");
const configuration = () => import("./configuration.ts");
const quit: TerminalCommand = { description: "Leave atomic", load: async () => (app) => app.quit() };

const COMMANDS = new Map<string, TerminalCommand>(
  Object.entries<TerminalCommand>({
    model: {
      description: "Switch model and save it as the default",
      argumentHint: "[search]",
      action: "app.model.select",
      load: async () => (await models()).chooseModel,
      choices: (session) => session.modelRuntime.getAvailable().map(modelKey),
    },
    thinking: {
      description: "Set the thinking level and save it as default",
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
      description: "Resume an earlier session",
      argumentHint: "[id]",
      action: "app.session.resume",
      load: async () => (await sessions()).resume,
    },
    tree: {
      description: "Go to any point in this session",
      action: "app.session.tree",
      load: async () => (await branching()).browseTree,
    },
    fork: {
      description: "Start a new session from an earlier prompt",
      action: "app.session.fork",
      load: async () => (await branching()).fork,
    },
    clone: { description: "Copy this branch into a new session", load: async () => (await sessions()).clone },
    compact: { ...BUILTIN_COMMANDS.compact, load: async () => (await sessions()).compact },
    name: { ...BUILTIN_COMMANDS.name, load: async () => (await sessions()).rename },
    copy: { description: "Copy the last answer", action: "app.message.copy", load: async () => (await sharing()).copy },
    export: { ...BUILTIN_COMMANDS.export, load: async () => (await sharing()).exportToFile },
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
    reload: { ...BUILTIN_COMMANDS.reload, load: async () => (await configuration()).reload },
    help: {
      description: "Show how to use atomic, and list the commands",
      load: async () => (await reports()).showHelp,
    },
    hotkeys: { description: "List every key", load: async () => (await reports()).showHotkeys },
    changelog: { description: "Show what each version changed", load: async () => (await reports()).showChangelog },
    quit: { ...quit, action: "app.exit" },
    exit: quit,
    clear: { description: "Start a new session, as /new does", load: async () => (await sessions()).startNew },
  }),
);

/** Runs a built-in command whatever has taken its name. Keys pressed while it loads are kept for its dialog. */
export async function runCommand(app: App, name: string, args = ""): Promise<void> {
  const command = COMMANDS.get(name);
  const handler = command && (await app.ui.input.hold(command.load()));
  await handler?.(app, args);
}

export function terminalCommands(app: App): Command[] {
  return [...COMMANDS].map(([name, { description, argumentHint, choices }]) => ({
    name,
    description,
    argumentHint,
    source: "builtin",
    run: (args) => runCommand(app, name, args),
    getArgumentCompletions: choices && ((typed) => matching(choices(app.session), typed)),
  }));
}

export function actionOf({ name, source }: Command): AppActionId | undefined {
  return source === "builtin" ? COMMANDS.get(name.replace("builtin:", ""))?.action : undefined;
}

async function matching(values: string[], typed: string): Promise<AutocompleteItem[]> {
  const { fuzzyFilter } = await import("../widgets/fuzzy.ts");
  return fuzzyFilter(values, typed, (value) => value).map((value) => ({ value, label: value }));
}
