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

interface TerminalCommand extends Pick<Command, "description" | "argumentHint"> {
  run: Handler;
}

/** Gives a module's handlers by name. Keys pressed while one loads are kept for its dialog. */
function lazy<Module>(load: () => Promise<Module>): (name: HandlerName<Module>) => Handler {
  return (name) => async (app, args) => ((await app.ui.input.hold(load()))[name] as Handler)(app, args);
}

type HandlerName<Module> = { [Name in keyof Module]: Module[Name] extends Handler ? Name : never }[keyof Module];

const models = lazy(() => import("./models.ts"));
const accounts = lazy(() => import("./accounts.ts"));
const branching = lazy(() => import("./branching.ts"));
const sessions = lazy(() => import("./sessions.ts"));
const sharing = lazy(() => import("./sharing.ts"));
const reports = lazy(() => import("./reports.ts"));
const configuration = lazy(() => import("./configuration.ts"));

function command(run: Handler, description: string, argumentHint?: string): TerminalCommand {
  return { run, description, argumentHint };
}

const COMMANDS = {
  model: command(models("chooseModel"), "Switch model and save it as the default", "[search]"),
  thinking: command(models("chooseThinkingLevel"), "Set the thinking level and save it as default", "[level]"),
  new: command(sessions("startNew"), "Start a new session"),
  resume: command(sessions("resume"), "Resume an earlier session", "[id]"),
  tree: command(branching("browseTree"), "Go to any point in this session"),
  fork: command(branching("fork"), "Start a new session from an earlier prompt"),
  clone: command(sessions("clone"), "Copy this branch into a new session"),
  compact: { ...BUILTIN_COMMANDS.compact, run: sessions("compact") },
  name: { ...BUILTIN_COMMANDS.name, run: sessions("rename") },
  copy: command(sharing("copy"), "Copy the last answer"),
  export: { ...BUILTIN_COMMANDS.export, run: sharing("exportToFile") },
  import: command(sessions("importSession"), "Open a session from a JSONL export", "<file>"),
  share: command(sharing("share"), "Upload this session as a secret gist"),
  login: command(accounts("login"), "Add an API key or sign in to a provider", "[provider]"),
  logout: command(accounts("logout"), "Remove a saved key or login", "[provider]"),
  "scoped-models": command(models("chooseScopedModels"), "Choose the models to cycle through"),
  settings: command(configuration("openSettings"), "Change the theme and other settings"),
  trust: command(configuration("trust"), "Decide whether this project's files are loaded"),
  reload: { ...BUILTIN_COMMANDS.reload, run: configuration("reload") },
  help: command(reports("showHelp"), "Show how to use atomic, and list the commands"),
  hotkeys: command(reports("showHotkeys"), "List every key"),
  changelog: command(reports("showChangelog"), "Show what each version changed"),
  quit: command((app) => app.quit(), "Leave atomic"),
  exit: command((app) => app.quit(), "Leave atomic"),
  clear: command(sessions("startNew"), "Start a new session, as /new does"),
} satisfies Record<string, TerminalCommand>;

/** The actions that only run a command. */
export const ACTION_COMMANDS = {
  "app.model.select": "model",
  "app.thinking.select": "thinking",
  "app.message.copy": "copy",
  "app.session.new": "new",
  "app.session.resume": "resume",
  "app.session.tree": "tree",
  "app.session.fork": "fork",
} as const satisfies Partial<Record<AppActionId, keyof typeof COMMANDS>>;

/** What a command's argument may be. */
const CHOICES: Record<string, (session: AgentSession) => string[]> = {
  model: (session) => session.modelRuntime.getAvailable().map(modelKey),
  thinking: (session) => session.getAvailableThinkingLevels(),
};

/** Runs a built-in command whatever has taken its name. */
export async function runCommand(app: App, name: keyof typeof COMMANDS, args = ""): Promise<void> {
  await COMMANDS[name].run(app, args);
}

export function terminalCommands(app: App): Command[] {
  return Object.entries(COMMANDS).map(([name, { run, ...texts }]) => ({
    ...texts,
    name,
    source: "builtin",
    run: async (args) => run(app, args),
    getArgumentCompletions: CHOICES[name] && ((typed) => matching(CHOICES[name]?.(app.session), typed)),
  }));
}

async function matching(values: string[] = [], typed: string): Promise<AutocompleteItem[]> {
  const { fuzzyFilter } = await import("../widgets/fuzzy.ts");
  return fuzzyFilter(values, typed, (value) => value).map((value) => ({ value, label: value }));
}
