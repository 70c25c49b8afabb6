// Sessions may share one ModelRuntime, and the end of one must not take a provider away from another.

import { AsyncLocalStorage } from "node:async_hooks";
import type { ProviderRegistration } from "../../../providers/catalog/provider-config.ts";
import type { ModelRuntime } from "../../../providers/model-runtime.ts";

/** An extension. */
type Claimant = { readonly providers: ReadonlyMap<string, ProviderRegistration> };

/** The active extensions that have registered providers with each runtime. */
const claimants = new WeakMap<ModelRuntime, Set<Claimant>>();

/** Set while an extension's provider handles a request, which has been masked as it should be. */
export const insideProvider = new AsyncLocalStorage<true>();

export function claimProvider(models: ModelRuntime, owner: Claimant, name: string, config: ProviderRegistration): void {
  register(models, name, config);
  claimants.getOrInsertComputed(models, () => new Set()).add(owner);
}

function register(models: ModelRuntime, name: string, { streamSimple: own, ...config }: ProviderRegistration): void {
  const streamSimple: typeof own = own && ((...request) => insideProvider.run(true, own, ...request));
  models.registerProvider(name, { ...config, ...(streamSimple && { streamSimple }) });
}

/** Withdraws what `owner` registered, leaving what others have registered under the same names. */
export function releaseProviders(models: ModelRuntime, owner: Claimant): void {
  const others = claimants.get(models);
  if (!others?.delete(owner)) return;
  for (const name of owner.providers.keys()) {
    models.unregisterProvider(name);
    for (const { providers } of others) {
      const config = providers.get(name);
      if (config) register(models, name, config);
    }
  }
}

/** What extensions have registered with a runtime, by provider. */
export function claimedProviders(models: ModelRuntime): Map<string, ProviderRegistration> {
  return new Map([...(claimants.get(models) ?? [])].flatMap(({ providers }) => [...providers]));
}
