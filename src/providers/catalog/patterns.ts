// What `--model` and `--models` mean.

import { UserError } from "../../platform/errors.ts";
import { isThinkingLevel, type Model, type ModelChoice, modelKey, type ThinkingLevel } from "../model.ts";
import type { ModelCatalog } from "./model-catalog.ts";
import type { ProviderEntry } from "./provider.ts";

const PUNCTUATION = /[^\p{L}\p{N}]/gu;

export interface ModelScope {
  choices: ModelChoice[];
  /** Patterns that matched no model with a credential. */
  unmatched: string[];
}

/**
 * Reads `[provider/]id[:level]`, where the id may be a fragment. A model that can be used wins over one that
 * cannot, and the newest wins among equals. An id that a named provider does not list is taken on trust.
 */
export function resolvePattern(
  catalog: ModelCatalog,
  isUsable: (entry: ProviderEntry) => boolean,
  pattern: string,
  providerName?: string,
): ModelChoice {
  const { name, thinkingLevel } = splitLevel(pattern.trim());
  const choose = (model: Model): ModelChoice =>
    model.id.endsWith(`:${thinkingLevel}`) ? { model } : { model, thinkingLevel };
  const prefixName = /^([^/]+)\//.exec(name)?.[1];
  const prefix = catalog.provider(prefixName ?? "");
  const named = providerName === undefined ? prefix : requireProvider(catalog, providerName);
  const modelsOf = (entries: readonly ProviderEntry[]): Model[] => entries.flatMap((entry) => catalog.modelsOf(entry));
  const usable = (): Model[] => modelsOf(catalog.providers().filter(isUsable));

  if (named) {
    // `openai/gpt-5` is also an id at the gateways, which is what it means to someone who has only a gateway's key.
    const takenWhole = providerName === undefined && !isUsable(named) ? usable() : catalog.modelsOf(named);
    const id = prefix === named ? name.slice(name.indexOf("/") + 1) : name;
    return choose(exactMatch(takenWhole, name) ?? modelOfProvider(catalog, named, id, thinkingLevel));
  }
  const bestOf = (models: Model[]): Model | undefined =>
    exactMatch(models, pattern) ?? exactMatch(models, name) ?? fuzzyMatch(models, name);
  const model = bestOf(usable()) ?? bestOf(modelsOf(catalog.providers()));
  if (model) return choose(model);
  if (prefixName !== undefined) throw unknownProvider(catalog, prefixName);
  const remedy = "See the choices with --list-models, or name an unlisted model as provider/id.";
  throw new UserError(`No model matches "${pattern}". ${catalog.piAdvice ?? remedy}`);
}

function modelOfProvider(catalog: ModelCatalog, entry: ProviderEntry, id: string, level?: ThinkingLevel): Model {
  const models = catalog.modelsOf(entry);
  const model = id
    ? (exactMatch(models, `${id}:${level}`) ??
      exactMatch(models, id) ??
      fuzzyMatch(models, id) ??
      catalog.findOrAssume(entry.id, id))
    : catalog.defaultModelOf(entry);
  if (model) return model;
  throw new UserError(`${entry.name} has no known model. Look for some with --list-models, or add one to models.json.`);
}

export function requireProvider(catalog: ModelCatalog, name: string): ProviderEntry {
  const entry = catalog.provider(name);
  if (entry) return entry;
  throw unknownProvider(catalog, name);
}

function unknownProvider(catalog: ModelCatalog, name: string): UserError {
  const near = catalog.providers().filter(({ id }) => id.startsWith(name.toLowerCase().slice(0, 3)));
  const hint = near.length > 0 ? `Did you mean ${near.map(({ id }) => id).join(" or ")}? Add` : "Add";
  const remedy = catalog.piAdvice ?? `${hint} your own in ${catalog.modelsFile}.`;
  return new UserError(`There is no provider "${name}". ${remedy}`);
}

/** A glob takes every model that it matches, by id or by `provider/id`; any other pattern takes the best one. */
export function resolveScope(available: Model[], patterns: readonly string[]): ModelScope {
  const choices = new Map<string, ModelChoice>();
  const unmatched: string[] = [];
  for (const pattern of patterns.map((text) => text.trim()).filter(Boolean)) {
    const { name, thinkingLevel } = splitLevel(pattern);
    const matches = /[*?[{]/.test(name) ? globMatches(available, name) : bestMatch(available, name);
    if (matches.length === 0) unmatched.push(pattern);
    for (const model of matches) choices.getOrInsert(modelKey(model), { model, thinkingLevel });
  }
  return { choices: [...choices.values()], unmatched };
}

/** The models in whose `provider/id` or name every word of the query occurs, whatever the punctuation. */
export function searchModels(models: Model[], query: string): Model[] {
  const words = query.split(/\s+/);
  return models.filter((model) => words.every((word) => holds(modelKey(model), word) || holds(model.name, word)));
}

/** Ids hold colons too, as in `qwen3:8b`, so only a known level is taken off. */
export function splitLevel(pattern: string): { name: string; thinkingLevel?: ThinkingLevel } {
  const colon = pattern.lastIndexOf(":");
  const suffix = pattern.slice(colon + 1).toLowerCase();
  return colon > 0 && isThinkingLevel(suffix)
    ? { name: pattern.slice(0, colon), thinkingLevel: suffix }
    : { name: pattern };
}

function bestMatch(models: Model[], name: string): Model[] {
  const lower = name.toLowerCase();
  const model =
    models.find((candidate) => modelKey(candidate).toLowerCase() === lower) ??
    exactMatch(models, name) ??
    fuzzyMatch(models, name) ??
    searchModels(models, name.replace("/", " "))[0];
  return model ? [model] : [];
}

function exactMatch(models: Model[], id: string): Model | undefined {
  const lower = id.toLowerCase();
  return models.find((model) => model.id === id) ?? models.find((model) => model.id.toLowerCase() === lower);
}

function fuzzyMatch(models: Model[], fragment: string): Model | undefined {
  const wanted = squeeze(fragment);
  if (!wanted) return undefined;
  const matches = models.filter(({ id, name }) => holds(id, fragment) || holds(name, fragment));
  return matches.find(({ id }) => squeeze(id).endsWith(wanted)) ?? matches[0];
}

/** Punctuation may differ only if the fragment starts where a word does, or "nope" would be found in "in.openai". */
function holds(text: string, fragment: string): boolean {
  const words = text.split(PUNCTUATION);
  const wanted = squeeze(fragment);
  return (
    text.toLowerCase().includes(fragment.toLowerCase()) ||
    words.some((_, first) => squeeze(words.slice(first).join("")).startsWith(wanted))
  );
}

/** Ids hold slashes, which a star must cross, so they are swapped for a character that globs do not treat apart. */
function globMatches(models: Model[], pattern: string): Model[] {
  const flatten = (text: string): string => text.toLowerCase().replaceAll("/", "\t");
  const glob = new Bun.Glob(flatten(pattern));
  return models.filter((model) => glob.match(flatten(model.id)) || glob.match(flatten(modelKey(model))));
}

function squeeze(text: string): string {
  return text.toLowerCase().replace(PUNCTUATION, "");
}
