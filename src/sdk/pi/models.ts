// Our models, with pi's methods and the credential classes of its older releases.

import { dirname } from "node:path";
import { messageOf } from "../../platform/errors.ts";
import { getAgentDir } from "../../platform/paths.ts";
import type { Model, ModelChoice } from "../../providers/model.ts";
import { ModelRuntime as OwnRuntime } from "../../providers/model-runtime.ts";
import { ModelRegistry as OwnRegistry } from "../../runtime/extensions/models/model-registry.ts";
import { claimedProviders } from "../../runtime/extensions/models/provider-claims.ts";

export class AuthStorage {
  readonly runtime: ModelRuntime;

  static create(authPath?: string): AuthStorage {
    return new AuthStorage(authPath);
  }

  constructor(authPath?: string) {
    this.runtime = new ModelRuntime(authPath ? dirname(authPath) : getAgentDir());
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
    super(source instanceof AuthStorage ? source.runtime : source);
  }
}

export class ModelRuntime extends OwnRuntime {
  static override async create({ agentDir = getAgentDir() }: { agentDir?: string } = {}): Promise<ModelRuntime> {
    return new ModelRuntime(agentDir);
  }

  getModel(provider: string, id: string): Model | undefined {
    return this.find(provider, id);
  }

  getRegisteredProviderIds(): string[] {
    return [...claimedProviders(this).keys()];
  }
}

interface ModelQuery {
  cliModel?: string;
  cliProvider?: string;
  modelRuntime: OwnRuntime;
}

export function resolveCliModel({
  cliModel,
  cliProvider,
  modelRuntime,
}: ModelQuery): Partial<ModelChoice> & { error?: string } {
  try {
    return cliModel ? modelRuntime.resolve(cliModel, cliProvider) : {};
  } catch (error) {
    return { error: messageOf(error) };
  }
}
