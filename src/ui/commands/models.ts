import { messageOf, UserError } from "../../platform/errors.ts";
import { splitLevel } from "../../providers/catalog/patterns.ts";
import type { LocalServer } from "../../providers/local/local-servers.ts";
import { type Model, type ModelChoice, modelKey, type ThinkingLevel } from "../../providers/model.ts";
import { formatCount } from "../../render/format.ts";
import type { AgentSession } from "../../runtime/agent/agent-session.ts";
import { isSameModel } from "../../runtime/agent/model-selection.ts";
import type { SettingsPatch } from "../../runtime/config/settings.ts";
import type { App } from "../app/app.ts";
import { choose, type PickerItem, pick } from "../dialogs/choice.tsx";
import { showDialog } from "../dialogs/open-dialog.ts";
import { ScopedModelsDialog } from "../dialogs/scoped-models-dialog.tsx";
import { whileWaiting } from "../dialogs/wait-dialog.tsx";

const LEVEL_DESCRIPTIONS: Record<ThinkingLevel, string> = {
  off: "Answer at once",
  minimal: "Think briefly",
  low: "Quick, for simple changes",
  medium: "For everyday work",
  high: "For hard problems",
  xhigh: "Think longer, at a higher cost",
  max: "Think as long as the model allows",
};

const MANAGE_LOCAL = { value: "manage", label: "Load or unload a local model…" } as const;

export async function chooseModel(app: App, search: string): Promise<void> {
  // A broken models.json is reported, and leaves the models that are already known to choose from.
  app.attempt(() => app.session.modelRuntime.reload());
  const named = exactChoice(app.session, search);
  const choice = named ?? (await pickModel(app, search));
  if (choice) await adoptModel(app, choice);
}

/** Switches to a model, and saves it as the one to start with. */
export async function adoptModel(app: App, { model, thinkingLevel }: ModelChoice): Promise<void> {
  await app.session.setModel(model);
  if (thinkingLevel) await app.session.setThinkingLevel(thinkingLevel);
  const patch: SettingsPatch = { defaultProvider: model.provider, defaultModel: model.id };
  if (thinkingLevel) patch.defaultThinkingLevel = thinkingLevel;
  await saveDefault(app, `Using ${modelKey(model)}`, patch);
}

/** The change is in force already, which the user must hear even if it cannot be saved. */
async function saveDefault({ session, transcript }: App, change: string, patch: SettingsPatch): Promise<void> {
  await session.settingsManager.save(patch).catch((error: unknown) => {
    throw new UserError(`${change}, for this session only. ${messageOf(error)}`);
  });
  transcript.notice("info", `${change}, saved as the default.`);
}

/** The one model that `id`, `provider/id` or either with `:level` names. */
function exactChoice(session: AgentSession, search: string): ModelChoice | undefined {
  const available = session.modelRuntime.getAvailable();
  for (const { name, thinkingLevel } of [{ name: search, thinkingLevel: undefined }, splitLevel(search)]) {
    const isNamed = (id: string): boolean => id.toLowerCase() === name.toLowerCase();
    const [model, another] = available.filter((each) => isNamed(each.id) || isNamed(modelKey(each)));
    if (model && !another) return { model, thinkingLevel };
  }
  return undefined;
}

async function pickModel(app: App, query: string): Promise<ModelChoice | undefined> {
  const { session, ui } = app;
  const { modelRuntime } = session;
  const hasRouter = modelRuntime.localServers.discover().then((servers) => loadableIn(servers).length > 0);
  const everything = async (): Promise<PickerItem<Model | "manage">[]> =>
    (await hasRouter) ? [...modelItems(session), MANAGE_LOCAL] : modelItems(session);
  const picked = await pick<Model | "manage">(ui, {
    title: "Model",
    items: modelItems(session),
    query,
    empty: "No provider is set up. Use /login to add one.",
    later: [everything(), modelRuntime.refresh().then(everything)],
  });
  return picked === "manage" ? manageLocalModels(app) : picked && { model: picked };
}

function loadableIn(servers: readonly LocalServer[]): { provider: string; id: string; loaded?: boolean }[] {
  return servers.flatMap(({ provider, models }) =>
    models.flatMap((each) => (each.canLoad ? { ...each, provider } : [])),
  );
}

/** Loads and unloads the models of a llama.cpp router, until the user closes the list. */
async function manageLocalModels({ session, ui }: App): Promise<undefined> {
  const { localServers } = session.modelRuntime;
  for (;;) {
    const models = loadableIn(await ui.input.hold(localServers.discover()));
    const choices = models.map((value) => ({ value, label: value.id, aside: value.loaded ? "loaded" : "not loaded" }));
    const model = await choose(ui, { title: "Load or unload a local model", choices });
    if (!model) return undefined;
    if (model.loaded) await whileWaiting(ui, `Unloading ${model.id}`, () => localServers.unload(model));
    else await whileWaiting(ui, `Loading ${model.id}`, (signal) => localServers.load(model, signal));
  }
}

/** The models to cycle through come first. */
function modelItems(session: AgentSession): PickerItem<Model>[] {
  const isScoped = (model: Model): boolean => session.scopedModels.some((choice) => isSameModel(model, choice.model));
  const models = session.modelRuntime.getAvailable().toSorted((a, b) => Number(isScoped(b)) - Number(isScoped(a)));
  const dollars = (price: number): string => `$${Number.isInteger(price) ? price : price.toFixed(2)}`;
  return models.map((model) => {
    const { input, output, unknown } = model.cost;
    const price = input + output > 0 ? `${dollars(input)} in ${dollars(output)} out` : "";
    return {
      value: model,
      label: model.id,
      detail: model.provider,
      keywords: `${modelKey(model)} ${model.name}`,
      aside: `${unknown ? "price unknown" : price}  ${formatCount(model.contextWindow).padStart(5)}`,
      current: isSameModel(model, session.model),
    };
  });
}

export async function chooseThinkingLevel(app: App, typed: string): Promise<void> {
  const { session, ui } = app;
  const { model } = session;
  if (!model) throw new UserError("There is no model yet. Use /login to connect one.");
  if (!model.reasoning) throw new UserError(`${model.id} has no thinking levels. Use /model to choose another.`);
  const levels = session.getAvailableThinkingLevels();
  const choices = levels.map((level) => ({
    value: level,
    label: level,
    detail: LEVEL_DESCRIPTIONS[level],
    current: level === session.thinkingLevel,
  }));
  const named = levels.find((level) => level === typed.toLowerCase());
  if (typed && !named) throw new UserError(`${model.id} has no level "${typed}". It has ${levels.join(", ")}.`);
  const level = named ?? (await choose(ui, { title: "Thinking level", choices }));
  if (!level) return;
  await session.setThinkingLevel(level);
  await saveDefault(app, `Thinking is ${level}`, { defaultThinkingLevel: level });
}

export async function chooseScopedModels({ session, ui, transcript }: App): Promise<void> {
  const before = session.scopedModels;
  const withLevel = (model: Model): ModelChoice =>
    before.find((choice) => isSameModel(model, choice.model)) ?? { model };
  const save = await showDialog(ui, ScopedModelsDialog, {
    available: session.modelRuntime.getAvailable(),
    chosen: before.map(({ model }) => model),
    onChange: (models) => session.setScopedModels(models.map(withLevel)),
  });
  if (!save) return;
  const patterns = session.scopedModels.map(({ model, thinkingLevel }) =>
    [modelKey(model), thinkingLevel].filter(Boolean).join(":"),
  );
  await session.settingsManager.save({ enabledModels: patterns.length > 0 ? patterns : undefined });
  transcript.notice("info", "Saved the models to cycle through.");
}
