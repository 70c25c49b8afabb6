import { join } from "node:path";
import { Emitter, type Unsubscribe } from "../../platform/emitter.ts";
import type { Diagnostic } from "../../platform/errors.ts";
import { type JsonObject, updateJsonFile } from "../../platform/json-file.ts";
import { agentDirsToRead, getAgentDir, projectDir, projectDirsToRead } from "../../platform/paths.ts";
import { isToolEdit, type Settings, type SettingsPatch, settingsSchema } from "./settings.ts";
import {
  mergeSettings,
  readSettingsLayer,
  SETTINGS_FILE,
  type SettingsLayer,
  type SettingsScope,
  settingsLayerOf,
} from "./settings-layer.ts";

type SettingsChange = (current: JsonObject) => JsonObject;

interface SettingsStore {
  /** Weakest first. */
  read(projectTrusted: boolean): SettingsLayer[];
  update(scope: SettingsScope, change: SettingsChange): Promise<void>;
}

/** The settings in force: the user's files, under those of the project once it is trusted. */
export class SettingsManager {
  readonly #store: SettingsStore;
  readonly #changes = new Emitter<Settings>();
  #projectTrusted: boolean;
  #overrides: JsonObject = {};
  #state: MergedSettings;

  static create(cwd = process.cwd(), agentDir = getAgentDir(), { projectTrusted = false } = {}): SettingsManager {
    return new SettingsManager(fileStore(cwd, agentDir), projectTrusted);
  }

  static inMemory(settings: SettingsPatch = {}): SettingsManager {
    return new SettingsManager(memoryStore(settings), false);
  }

  private constructor(store: SettingsStore, projectTrusted: boolean) {
    this.#store = store;
    this.#projectTrusted = projectTrusted;
    this.#state = merge(store.read(projectTrusted), {});
  }

  get values(): Settings {
    return this.#state.values;
  }

  /** The merged files with every key, known or not. */
  get raw(): JsonObject {
    return this.#state.raw;
  }

  /** The files that exist, weakest first. */
  get layers(): readonly SettingsLayer[] {
    return this.#state.layers;
  }

  get diagnostics(): Diagnostic[] {
    return this.layers.flatMap((layer) => layer.diagnostics);
  }

  get projectTrusted(): boolean {
    return this.#projectTrusted;
  }

  /** What `applyOverrides` has set. */
  get overrides(): JsonObject {
    return this.#overrides;
  }

  subscribe(listener: (settings: Settings) => void): Unsubscribe {
    return this.#changes.subscribe(listener);
  }

  setProjectTrusted(trusted: boolean): void {
    if (trusted === this.#projectTrusted) return;
    this.#projectTrusted = trusted;
    this.reload();
  }

  /** Changes settings for this process alone, over every file. */
  applyOverrides(patch: SettingsPatch): void {
    this.#overrides = mergeSettings(this.#overrides, patch);
    this.reload();
  }

  /** Merges `patch` into a file; `undefined` removes a key. It throws, changing nothing, if the file is broken. */
  save(patch: SettingsPatch, scope: SettingsScope = "global"): Promise<void> {
    return this.update(scope, (current) => mergeSettings(current, patch));
  }

  /** Rewrites a file from its contents as they are under the lock. */
  async update(scope: SettingsScope, change: SettingsChange): Promise<void> {
    await this.#store.update(scope, change);
    this.reload();
  }

  reload(): void {
    this.#state = merge(this.#store.read(this.#projectTrusted), this.#overrides);
    this.#changes.emit(this.values);
  }
}

interface MergedSettings {
  layers: SettingsLayer[];
  raw: JsonObject;
  values: Settings;
}

function merge(layers: SettingsLayer[], overrides: JsonObject): MergedSettings {
  const raw = [...layers.map((layer) => layer.raw), overrides].reduce(stack, {});
  return { layers, raw, values: settingsSchema.parse(raw) };
}

/** A tool list of only `+name` and `-name` edits the list beneath it instead of replacing it. */
function stack(under: JsonObject, over: JsonObject): JsonObject {
  const merged = mergeSettings(under, over);
  const [inherited, own] = [under.defaultTools, over.defaultTools];
  const edits = Array.isArray(inherited) && Array.isArray(own) && own.length > 0 && own.every(isToolEdit);
  return edits ? { ...merged, defaultTools: [...inherited, ...own] } : merged;
}

function fileStore(cwd: string, agentDir: string): SettingsStore {
  const layersIn = (scope: SettingsScope, directories: string[]): SettingsLayer[] =>
    directories.toReversed().flatMap((directory) => readSettingsLayer(scope, join(directory, SETTINGS_FILE)) ?? []);
  return {
    read: (projectTrusted) => [
      ...layersIn("global", agentDirsToRead(agentDir)),
      ...layersIn("project", projectTrusted ? projectDirsToRead(cwd) : []),
    ],
    update: (scope, change) =>
      updateJsonFile(join(scope === "global" ? agentDir : projectDir(cwd), SETTINGS_FILE), change),
  };
}

function memoryStore(initial: JsonObject): SettingsStore {
  const files: Record<SettingsScope, JsonObject> = { global: initial, project: {} };
  return {
    read: () => (["global", "project"] as const).map((scope) => settingsLayerOf(scope, SETTINGS_FILE, files[scope])),
    update: async (scope, change) => {
      files[scope] = change(files[scope]);
    },
  };
}
