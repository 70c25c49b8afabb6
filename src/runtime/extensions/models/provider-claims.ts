// Sessions may share one ModelRuntime, and the end of one must not take a provider away from another.

import type { ProviderRegistration } from "../../../providers/catalog/provider-config.ts";
import type { ModelRuntime } from "../../../providers/model-runtime.ts";

/** An extension. */
type Claimant = { readonly providers: ReadonlyMap<string, ProviderRegistration> };

/** The active extensions that have registered providers with each runtime. */
const claimants = new WeakMap<ModelRuntime, Set<Claimant>>();

export function claimProvider(models: ModelRuntime, owner: Claimant, name: string, config: ProviderRegistration): void {
  models.registerProvider(name, config);
  claimants.getOrInsertComputed(models, () => new Set()).add(owner);
}

/** Withdraws what `owner` registered, leaving what others have registered under the same names. */
export function releaseProviders(models: ModelRuntime, owner: Claimant): void {
  const others = claimants.get(models);
  if (!others?.delete(owner)) return;
  for (const name of owner.providers.keys()) {
    models.unregisterProvider(name);
    for (const { providers } of others) {
      const config = providers.get(name);
      if (config) models.registerProvider(name, config);
    }
  }
}

/** What extensions have registered with a runtime, by provider. */
export function claimedProviders(models: ModelRuntime): Map<string, ProviderRegistration> {
  return new Map([...(claimants.get(models) ?? [])].flatMap(({ providers }) => [...providers]));
}
