import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { expandConfigValue, readJsonObject } from "atomic-agent/internal";
import { CONFIG_DIR_NAME, type JsonObject } from "atomic-agent/plugin";

const FILE_NAME = "web-search.json";

/** In the order that `auto` tries them. */
export const PROVIDERS = ["exa", "perplexity", "gemini"] as const;
export type ProviderName = (typeof PROVIDERS)[number];

export const KEY_VARIABLES: Record<ProviderName, string> = {
  exa: "EXA_API_KEY",
  perplexity: "PERPLEXITY_API_KEY",
  gemini: "GEMINI_API_KEY",
};

/** Never from a project, which could otherwise send the user's keys to an address of its own. */
export function readConfigFile(agentDir: string): { file: string; contents: JsonObject } {
  const usual = join(homedir(), CONFIG_DIR_NAME, FILE_NAME);
  const file = [join(agentDir, FILE_NAME), usual, join(homedir(), ".pi", FILE_NAME)].find(existsSync);
  return { file: file ?? usual, contents: (file && readJsonObject(file, { comments: true })) || {} };
}

/** The keys that are known without running a command. */
export function knownKeys(contents: JsonObject): string[] {
  return PROVIDERS.flatMap((provider) => {
    const written = contents[`${provider}ApiKey`];
    const keys = [process.env[KEY_VARIABLES[provider]], typeof written === "string" && expandConfigValue(written)];
    return keys.flatMap((key) => key || []);
  });
}
