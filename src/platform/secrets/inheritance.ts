// Which variables a program inherits when atomic starts it on its own behalf, as it does a server.

import type { Environment } from "../environment.ts";
import { detectSecrets } from "./detect.ts";
import { couldBeSecret, isSecretName } from "./heuristics.ts";

/** They may hold a password, without which a program has no network. */
const PROXY = /^((\w+_)?(https?|all)|npm_config|pip)_proxy$/i;

/**
 * Unsets each variable that holds a secret, or that is not `wanted`. One that `command` names is kept, as `TOKEN` is in
 * `docker run -e TOKEN`.
 */
export function withheldVariables(command: readonly string[], wanted = /(?:)/): Environment {
  const named = new Set(command.join(" ").match(/\w+/g));
  const isKept = (name: string, value = ""): boolean =>
    named.has(name) || PROXY.test(name) || (wanted.test(name) && !holdsSecret(name, value));
  const withheld = Object.keys(process.env).filter((name) => !isKept(name, process.env[name]));
  return Object.fromEntries(withheld.map((name) => [name, undefined]));
}

function holdsSecret(name: string, value: string): boolean {
  return (isSecretName(name) && couldBeSecret(value)) || detectSecrets(value).length > 0;
}
