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

/** Git sets these for its hooks. Left in a child's environment, they would aim its git at the user's own repository. */
export const NO_GIT_REPOSITORY: Environment = {
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_COMMON_DIR: undefined,
  GIT_OBJECT_DIRECTORY: undefined,
};

/** The environment for every process that we start. */
export function childEnvironment(extra: Environment = {}, base: Environment = process.env): Environment {
  return { ...base, ...extra, AI_AGENT: APP_NAME };
}
