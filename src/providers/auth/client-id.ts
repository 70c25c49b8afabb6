// atomic ships nobody else's OAuth client id. A login that needs one starts once the user has configured their own.

import type { ProviderEntry } from "../catalog/provider.ts";

function variableFor(provider: string): string {
  return `ATOMIC_${provider.toUpperCase().replace(/\W/g, "_")}_OAUTH_CLIENT_ID`;
}

export function clientIdOf({ id, config }: ProviderEntry): string | undefined {
  return config.oauthClientId ?? (process.env[variableFor(id)]?.trim() || undefined);
}

/** Why the provider's subscription login cannot be started; undefined if it can. */
export function whyUnavailable(entry: ProviderEntry): string | undefined {
  const { id, builtIn, config } = entry;
  if (config.oauth || !builtIn?.login) return undefined;
  const { name, forbidden, needsClientId } = builtIn.login;
  const instead =
    builtIn.keyVariables.length > 0 ? "use an API key" : 'choose "ChatGPT plan" under OpenAI, which needs none';
  if (forbidden) return `${forbidden} Please ${instead}.`;
  if (!needsClientId || clientIdOf(entry)) return undefined;
  return `The ${name} login needs an OAuth client id that was issued to you. Put it in ${variableFor(id)}, or ${instead}.`;
}
