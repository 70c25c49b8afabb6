// Our models, with pi's methods and the credential classes of its older releases.

import { dirname } from "node:path";
import { messageOf } from "../../platform/errors.ts";
import type { ModelChoice } from "../../providers/model.ts";
import { ModelRuntime as OwnRuntime } from "../../providers/model-runtime.ts";
import { currentSession } from "../../runtime/extensions/current-session.ts";
import { ModelRegistry as OwnRegistry } from "../../runtime/extensions/models/model-registry.ts";
import { ownAgentDir } from "./folders.ts";

export class AuthStorage {
  readonly runtime: ModelRuntime;

  static create(authPath?: string): AuthStorage {
    return new AuthStorage(authPath);
  }

  constructor(authPath?: string) {
    this.runtime = new ModelRuntime(ownAgentDir(authPath && dirname(authPath)));
  }

  setRuntimeApiKey(provider: string, key: string): void {
    this.runtime.setRuntimeApiKey(provider, key);
  }
}

export class ModelRegistry extends OwnRegistry {
  static create(source: AuthStorage | OwnRuntime): ModelRegistry {
    return new ModelRegistry(source);
  }

  constructor(source: AuthStorage | OwnRuntime) {
    super(source instanceof AuthStorage ? source.runtime : source, () => currentSession()?.environment.secrets);
  }
}

export class ModelRuntime extends OwnRuntime {
  static override async create(options: { agentDir?: string; authPath?: string } = {}): Promise<ModelRuntime> {
    const { agentDir, authPath } = options;
    return new ModelRuntime(ownAgentDir(agentDir ?? (authPath && dirname(authPath))));
  }

  readonly #registry = new ModelRegistry(this);
  readonly streamSimple = this.#registry.streamSimple;
  readonly completeSimple = this.#registry.complete;
  readonly getAvailableSnapshot = this.getAvailable;
  readonly getModel = this.find;
  readonly getRegisteredProviderIds = (): string[] => this.#registry.getRegisteredProviderIds();
}

type ModelQuery = { cliModel?: string; cliProvider?: string; modelRuntime: OwnRuntime };

export function resolveCliModel(query: ModelQuery): Partial<ModelChoice> & { error?: string } {
  const { cliModel, cliProvider, modelRuntime } = query;
  try {
    return cliModel ? modelRuntime.resolve(cliModel, cliProvider) : {};
  } catch (error) {
    return { error: messageOf(error) };
  }
}
