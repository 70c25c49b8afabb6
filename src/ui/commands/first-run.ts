import { isOffline } from "../../platform/environment.ts";
import { messageOf } from "../../platform/errors.ts";
import { plural } from "../../render/format.ts";
import { sanitize } from "../../render/sanitize.ts";
import type { App } from "../app/app.ts";
import { type Choice, choose } from "../dialogs/choice.tsx";
import { whileWaiting } from "../dialogs/wait-dialog.tsx";
import { login } from "./accounts.ts";
import { chooseModel } from "./models.ts";

type Step = () => Promise<void>;

const INTRODUCTION = "atomic needs a model to work with. Choose how to connect one; /login and /model change it later.";

/** Leads a user without credentials to a working model, or until they would rather look around. */
export async function guideFirstRun(app: App): Promise<void> {
  const { localServers } = app.session.modelRuntime;
  let found = await localServers.discover();
  await app.stage.input.typingPause();
  if (app.stage.dock.dialog) return;
  let note = "";
  const lookAgain: Step = async () => {
    found =
      (await whileWaiting(app.stage, "Looking for a local server", (signal) => localServers.discover(signal))) ?? [];
    if (isOffline()) note = "Local servers are not looked for while atomic is offline.";
    else if (found.length === 0) note = "None answered. Start Ollama, llama-server or LM Studio, and try again.";
  };

  while (!app.session.model) {
    const local = found.map(
      ({ name, provider, baseUrl, models }): Choice<Step> => ({
        label: `Use ${name}`,
        detail: `${plural(models.length, "model")} at ${new URL(baseUrl).host}`,
        value: () => chooseModel(app, models.length === 1 ? `${provider}/${models[0]?.id}` : ""),
      }),
    );
    const choices: Choice<Step>[] = [
      ...local,
      {
        label: "Enter an API key",
        detail: "Anthropic, OpenAI, Google and many more",
        value: () => login(app, "", "api_key"),
      },
      {
        label: "Sign in with a browser",
        detail: "ChatGPT, OpenRouter and others",
        value: () => login(app, "", "oauth"),
      },
      { label: "Find a local server", detail: "Ollama, llama.cpp or LM Studio", value: lookAgain },
    ];
    const text = [INTRODUCTION, app.stage.theme.fg("warning", sanitize(note))].filter(Boolean).join("\n\n");
    const step = await choose(app.stage, { title: "Welcome", text, choices });
    if (!step) return;
    note = "";
    await step().catch((error) => {
      note = messageOf(error);
    });
  }
}
