// Where providers find their addresses and credentials, beyond a fixed URL and a key.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Environment } from "../../platform/environment.ts";
import { withoutVersion } from "../request/http.ts";
import type { Caller, ModelAddress, Provider } from "./provider.ts";

export const AZURE_URL = "https://{AZURE_OPENAI_RESOURCE_NAME}.openai.azure.com/openai/v1";
export const BEDROCK_URL = "https://bedrock-runtime.us-east-1.amazonaws.com";
export const VERTEX_URL = "https://aiplatform.googleapis.com";
export const COPILOT_URL = "https://api.githubcopilot.com";

/**
 * The vendors' own tools pair a key in the environment with a base URL there. Such a key belongs to that address,
 * and no other key does.
 */
export function pairedAddress(usual: string, variable: string, keyVariables: string[]): Provider["address"] {
  return ({ baseUrl }, { env, key }) => {
    const isPaired = baseUrl === usual && keyVariables.some((name) => env[name]?.trim() === key);
    return (isPaired && env[variable]?.trim()) || baseUrl;
  };
}

/** `variable` moves a local server. It may be a bare host, as Ollama's own is. */
export function localAddress(usual: string, variable: string): Provider["address"] {
  return ({ baseUrl }, { env }) => {
    const moved = env[variable]?.trim();
    if (!moved || baseUrl !== usual) return baseUrl;
    const hasPort = /:\d+(\/|$)/.test(moved);
    const url = moved.includes("://")
      ? moved
      : `http://${moved.replace(/^:/, "127.0.0.1:")}${hasPort ? "" : `:${new URL(usual).port}`}`;
    return `${withoutVersion(url.replace("//0.0.0.0", "//127.0.0.1"))}/v1`;
  };
}

/** The portal shows a resource as a bare host or as the whole address of a call. Claude lies beside OpenAI's models. */
export function azureAddress({ baseUrl, api }: ModelAddress, { env }: Caller): string {
  const given = (baseUrl === AZURE_URL && env.AZURE_OPENAI_BASE_URL?.trim()) || baseUrl;
  const address = given.replace(/(\.azure\.com)(\/openai(\/v1)?(\/responses(\?.*)?)?)?\/*$/i, "$1/openai/v1");
  if (api !== "anthropic-messages") return address;
  return address
    .replace(/\.(openai|cognitiveservices)\.azure\.com/i, ".services.ai.azure.com")
    .replace(/\/openai\/v1\/*$/, "/anthropic");
}

export function azureDeployment(modelId: string, env: Environment): string {
  const pairs = env.AZURE_OPENAI_DEPLOYMENT_NAME_MAP?.split(",").map((pair) => pair.split("=")) ?? [];
  return pairs.find(([id]) => id?.trim() === modelId)?.[1]?.trim() || modelId;
}

/** A Copilot session token names the host that serves its plan. */
export function copilotAddress({ baseUrl }: ModelAddress, { env, key = "" }: Caller): string {
  if (baseUrl !== COPILOT_URL) return baseUrl;
  const host = env.COPILOT_API_TARGET || /proxy-ep=([\w.-]+)/.exec(key)?.[1]?.replace(/^proxy\./, "api.");
  if (!host) return baseUrl;
  return /^https?:/.test(host) ? host : `https://${host}`;
}

const AWS_CREDENTIAL_VARIABLES = [
  "AWS_PROFILE",
  "AWS_ACCESS_KEY_ID",
  "AWS_WEB_IDENTITY_TOKEN_FILE",
  "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
  "AWS_CONTAINER_CREDENTIALS_FULL_URI",
];

export function awsCredentials(env: Environment): string | undefined {
  return AWS_CREDENTIAL_VARIABLES.find((name) => env[name]);
}

export function googleProject(env: Environment): string | undefined {
  return env.GOOGLE_CLOUD_PROJECT || env.GCLOUD_PROJECT || undefined;
}

export function googleCredentials(env: Environment): string | undefined {
  if (!googleProject(env)) return undefined;
  const configHome = process.platform === "win32" ? (env.APPDATA ?? "") : join(homedir(), ".config");
  const file = env.GOOGLE_APPLICATION_CREDENTIALS || join(configHome, "gcloud/application_default_credentials.json");
  return existsSync(file) ? "application default credentials" : undefined;
}
