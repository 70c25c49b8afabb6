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
  /** This and the next two are replaced by each `reload`. */
  values!: Settings;
  /** The merged files with every key, known or not. */
  raw!: JsonObject;
  /** The files that exist, weakest first. */
  layers!: readonly SettingsLayer[];
  /** What `applyOverrides` has set. */
  overrides: JsonObject = {};
  private readonly changes = new Emitter<Settings>();

  static create(cwd = process.cwd(), agentDir = getAgentDir(), { projectTrusted = false } = {}): SettingsManager {
    return new SettingsManager(fileStore(cwd, agentDir), projectTrusted);
  }

  static inMemory(settings: SettingsPatch = {}): SettingsManager {
    return new SettingsManager(memoryStore(settings), false);
  }

  private constructor(
    private readonly store: SettingsStore,
    private trusted: boolean,
  ) {
    this.reload();
  }

  get diagnostics(): Diagnostic[] {
    return this.layers.flatMap((layer) => layer.diagnostics);
  }

  get projectTrusted(): boolean {
    return this.trusted;
  }

  subscribe(listener: (settings: Settings) => void): Unsubscribe {
    return this.changes.subscribe(listener);
  }

  setProjectTrusted(trusted: boolean): void {
    if (trusted === this.trusted) return;
    this.trusted = trusted;
    this.reload();
  }

  /** Changes settings for this process alone, over every file. */
  applyOverrides(patch: SettingsPatch): void {
    this.overrides = mergeSettings(this.overrides, patch);
    this.reload();
  }

  /** Merges `patch` into a file; `undefined` removes a key. It throws, changing nothing, if the file is broken. */
  save(patch: SettingsPatch, scope: SettingsScope = "global"): Promise<void> {
    return this.update(scope, (current) => mergeSettings(current, patch));
  }

  /** Rewrites a file from its contents as they are under the lock. */
  async update(scope: SettingsScope, change: SettingsChange): Promise<void> {
    await this.store.update(scope, change);
    this.reload();
  }

  reload(): void {
    this.layers = this.store.read(this.trusted);
    this.raw = [...this.layers.map((layer) => layer.raw), this.overrides].reduce(stack, {});
    this.values = settingsSchema.parse(this.raw);
    this.changes.emit(this.values);
  }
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
