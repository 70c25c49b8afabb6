import { APP_NAME } from "./product.ts";

export type Environment = Record<string, string | undefined>;

/** The value of `ATOMIC_<name>`, else of its legacy alias `PI_<name>`. Empty counts as unset. */
export function envSetting(name: string): string | undefined {
  return process.env[`ATOMIC_${name}`] || process.env[`PI_${name}`] || undefined;
}

/** `envSetting` read as yes or no; undefined when it is unset. */
export function envFlag(name: string): boolean | undefined {
  const value = envSetting(name);
  return value === undefined ? undefined : !/^(0|false|no|off)$/i.test(value.trim());
}

/** True under `--offline`: no traffic but what the user's request needs. */
export function isOffline(): boolean {
  return envFlag("OFFLINE") === true;
}

/** The environment for every process that we start. */
export function childEnvironment(extra: Environment = {}, base: Environment = process.env): Environment {
  return { ...base, ...extra, AI_AGENT: APP_NAME };
}
