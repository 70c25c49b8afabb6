import { messageOf, UserError } from "../../platform/errors.ts";
import { isThinkingLevel, type Model, type ModelChoice, modelKey, type ThinkingLevel } from "../../providers/model.ts";
import { formatCount } from "../../render/format.ts";
import type { AgentSession } from "../../runtime/agent/agent-session.ts";
import { isSameModel } from "../../runtime/agent/model-selection.ts";
import type { SettingsPatch } from "../../runtime/config/settings.ts";
import type { App } from "../app/app.ts";
import { choose } from "../dialogs/choice.tsx";
import { type PickerItem, pick } from "../dialogs/picker.tsx";
import { editScopedModels } from "../dialogs/scoped-models-dialog.tsx";
import { manageLocalModels } from "./local-models.ts";

const LEVEL_DESCRIPTIONS: Record<ThinkingLevel, string> = {
  off: "Answer at once",
  minimal: "Think briefly",
  low: "Quick, for simple changes",
  medium: "For everyday work",
  high: "For hard problems",
  xhigh: "Think longer, at a higher cost",
  max: "Think as long as the model allows",
};

const MANAGE_LOCAL = "manage-local-models";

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
  const level = thinkingLevel && { defaultThinkingLevel: thinkingLevel };
  await saveDefault(app, `Using ${modelKey(model)}`, {
    defaultProvider: model.provider,
    defaultModel: model.id,
    ...level,
  });
}

/** The change is in force already, which the user must hear even if it cannot be saved. */
async function saveDefault({ session, transcript }: App, change: string, patch: SettingsPatch): Promise<void> {
  try {
    await session.settingsManager.save(patch);
  } catch (error) {
    throw new UserError(`${change}, for this session only. ${messageOf(error)}`);
  }
  transcript.notice("info", `${change}, saved as the default.`);
}

/** The one model that `id`, `provider/id` or either with `:level` names. */
function exactChoice(session: AgentSession, search: string): ModelChoice | undefined {
  const named = (name: string): Model | undefined => {
    const available = session.modelRuntime.getAvailable();
    const found = available.filter((model) => [model.id, modelKey(model)].some((id) => id.toLowerCase() === name));
    return found.length === 1 ? found[0] : undefined;
  };
  const [whole = "", name = "", level = ""] = /^(.*?)(?::(\w+))?$/.exec(search.toLowerCase()) ?? [];
  const model = named(whole);
  if (model) return { model };
  const withLevel = named(name);
  return withLevel && isThinkingLevel(level) ? { model: withLevel, thinkingLevel: level } : undefined;
}

async function pickModel(app: App, query: string): Promise<ModelChoice | undefined> {
  const { session, ui } = app;
  const { modelRuntime } = session;
  const local = modelRuntime.localServers.discover().then((servers): PickerItem<Model | typeof MANAGE_LOCAL>[] => {
    const hasRouter = servers.some(({ models }) => models.some(({ canLoad }) => canLoad));
    return hasRouter ? [{ value: MANAGE_LOCAL, label: "Load or unload a local model…" }] : [];
  });
  const everything = (): typeof local => local.then((extra) => [...modelItems(session), ...extra]);
  const picked = await pick(ui, {
    title: "Model",
    items: modelItems(session),
    query,
    empty: "No provider is set up. Use /login to add one.",
    later: [everything(), modelRuntime.refresh().then(everything)],
  });
  if (picked !== MANAGE_LOCAL) return picked && { model: picked };
  await manageLocalModels(app);
  return undefined;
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
  const save = await editScopedModels(ui, {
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
