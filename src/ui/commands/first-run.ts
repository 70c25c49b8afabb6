import { isOffline } from "../../platform/environment.ts";
import { messageOf, UserError } from "../../platform/errors.ts";
import { plural } from "../../platform/plural.ts";
import type { LocalServer } from "../../providers/local/local-servers.ts";
import { sanitize } from "../../render/sanitize.ts";
import type { App } from "../app/app.ts";
import { type Choice, choose } from "../dialogs/choice.tsx";
import { whileWaiting } from "../dialogs/wait-dialog.tsx";
import { login } from "./accounts.ts";
import { chooseModel } from "./models.ts";

type SetupChoice = LocalServer | "api_key" | "oauth" | "look-again";

const INTRODUCTION = "atomic needs a model to work with. Choose how to connect one; /login and /model change it later.";

const STANDING_ROUTES: Choice<SetupChoice>[] = [
  { value: "api_key", label: "Enter an API key", detail: "Anthropic, OpenAI, Google and many more" },
  { value: "oauth", label: "Sign in with a browser", detail: "ChatGPT, OpenRouter and others" },
  { value: "look-again", label: "Find a local server", detail: "Ollama, llama.cpp or LM Studio" },
];

/** Leads a user without credentials to a working model, or until they would rather look around. */
export async function guideFirstRun(app: App): Promise<void> {
  let servers = await app.session.modelRuntime.localServers.discover();
  await app.ui.typing.pause();
  if (app.ui.dock.dialog) return;
  let problem = "";
  while (!app.session.model) {
    const route = await askSetupChoice(app, servers, problem);
    if (!route) return;
    problem = "";
    try {
      if (route === "look-again") servers = await rescan(app);
      else if (typeof route === "string") await login(app, "", route);
      else await chooseModel(app, route.models.length === 1 ? `${route.provider}/${route.models[0]?.id}` : "");
    } catch (error) {
      problem = messageOf(error);
    }
  }
}

function askSetupChoice({ ui }: App, servers: LocalServer[], problem: string): Promise<SetupChoice | undefined> {
  const local = servers.map((server) => ({
    value: server,
    label: `Use ${server.name}`,
    detail: `${plural(server.models.length, "model")} at ${new URL(server.baseUrl).host}`,
  }));
  // In place of the introduction, below which a low window would hide it.
  const text = problem ? ui.theme.fg("warning", sanitize(problem)) : INTRODUCTION;
  return choose(ui, { title: "Welcome", text, choices: [...local, ...STANDING_ROUTES] });
}

async function rescan({ ui, session }: App): Promise<LocalServer[]> {
  if (isOffline()) throw new UserError("atomic does not look for local servers while it is offline.");
  const { localServers } = session.modelRuntime;
  const found = await whileWaiting(ui, "Looking for a local server", (signal) => localServers.discover(signal));
  if (found?.length === 0)
    throw new UserError("No local server answered. Start Ollama, llama-server or LM Studio, and try again.");
  return found ?? [];
}
