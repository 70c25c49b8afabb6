// Where the cloud platforms' rows find their addresses and credentials.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Environment } from "../../platform/environment.ts";

export const AZURE_URL = "https://{AZURE_OPENAI_RESOURCE_NAME}.openai.azure.com/openai/v1";
export const BEDROCK_URL = "https://bedrock-runtime.us-east-1.amazonaws.com";
export const VERTEX_URL = "https://aiplatform.googleapis.com";
export const COPILOT_URL = "https://api.githubcopilot.com";

export function azureAddress(baseUrl: string, env: Environment): string {
  const address = (baseUrl === AZURE_URL && env.AZURE_OPENAI_BASE_URL) || baseUrl;
  return address.replace(/(\.azure\.com)(\/openai)?\/*$/i, "$1/openai/v1");
}

export function azureDeployment(modelId: string, env: Environment): string {
  const pairs = env.AZURE_OPENAI_DEPLOYMENT_NAME_MAP?.split(",").map((pair) => pair.split("=")) ?? [];
  return pairs.find(([id]) => id?.trim() === modelId)?.[1]?.trim() || modelId;
}

/** A Copilot session token names the host that serves its plan. */
export function copilotAddress(baseUrl: string, env: Environment, key = ""): string {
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
