// Whether a project may configure the agent: its settings, extensions, skills and context files.

import { join } from "node:path";
import * as z from "zod";
import { readJsonFile, updateJsonFile } from "../../platform/json-file.ts";
import { ancestorsOf, canonicalPath } from "../../platform/paths.ts";
import { SettingsManager } from "./settings-manager.ts";

const decisionsSchema = z.record(z.string(), z.boolean().nullable());

export interface SavedTrust {
  /** The project, or the ancestor that it inherits the decision from. */
  directory: string;
  trusted: boolean;
}

/** The decisions saved in trust.json. */
export class TrustStore {
  readonly #path: string;

  constructor(agentDir: string) {
    this.#path = join(agentDir, "trust.json");
  }

  /** The nearest decision at or above `cwd`. */
  find(cwd: string): SavedTrust | undefined {
    const decisions = readJsonFile(this.#path, decisionsSchema) ?? {};
    for (const directory of ancestorsOf(canonicalPath(cwd))) {
      const trusted = decisions[directory];
      if (typeof trusted === "boolean") return { directory, trusted };
    }
    return undefined;
  }

  /** Saves a decision, or with undefined forgets it. */
  save(directory: string, trusted: boolean | undefined): Promise<void> {
    return updateJsonFile(this.#path, (decisions) => {
      const entries = Object.entries({ ...decisions, [canonicalPath(directory)]: trusted });
      return Object.fromEntries(entries.toSorted(([a], [b]) => (a < b ? -1 : 1)));
    });
  }
}

export interface TrustAnswer {
  trusted: boolean;
  /** The folder to save the answer for; without one it holds for this run. */
  saveFor?: string;
}

/** Asks whether to load `gated`, the project's files that need trust. Undefined is no answer. */
export type TrustPrompt = (cwd: string, gated: readonly string[]) => Promise<TrustAnswer | undefined>;

/** For a command that asks nobody: only `override`, a saved decision or the user's policy makes the project count. */
export function settingsWithSavedTrust(cwd: string, agentDir: string, override?: boolean): SettingsManager {
  const settings = SettingsManager.create(cwd, agentDir);
  const isAlways = settings.values.defaultProjectTrust === "always";
  settings.setProjectTrusted(override ?? new TrustStore(agentDir).find(cwd)?.trusted ?? isAlways);
  return settings;
}

/** Extensions are asked first, then the saved decisions, the user's policy, and last the user. */
export async function decideTrust(
  { cwd, agentDir, settings }: { cwd: string; agentDir: string; settings: SettingsManager },
  gated: readonly string[],
  askExtensions: TrustPrompt,
  askUser: TrustPrompt | undefined,
): Promise<boolean> {
  const store = new TrustStore(agentDir);
  const policy = settings.values.defaultProjectTrust;
  const saved = store.find(cwd)?.trusted;
  const ask = async (prompt: TrustPrompt | undefined): Promise<boolean | undefined> => {
    // An empty project is not thereby trusted: files could arrive in it before the next reload.
    const answer = gated.length > 0 ? await prompt?.(cwd, gated) : undefined;
    if (answer?.saveFor !== undefined) await store.save(answer.saveFor, answer.trusted);
    return answer?.trusted;
  };
  const decided = (await ask(askExtensions)) ?? saved;
  return decided ?? (await ask(policy === "ask" ? askUser : undefined)) ?? policy === "always";
}
