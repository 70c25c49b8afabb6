import type { Environment } from "../../platform/environment.ts";
import type { Compat } from "../compat.ts";
import type { Message } from "../messages.ts";
import type { Model } from "../model.ts";
import type { ModelDefinition } from "./definition.ts";
import type { ProviderRegistration } from "./provider-config.ts";

export type Api =
  | "anthropic-messages"
  | "openai-completions"
  | "openai-responses"
  | "azure-openai-responses"
  | "openai-codex-responses"
  | "google-generative-ai"
  | "google-vertex"
  | "bedrock-converse-stream"
  | "mistral-conversations"
  | "pi-messages";

/** How one model is reached, where that differs from its provider's usual way. */
export interface Route {
  api?: Api;
  /** Added to the provider's base URL. */
  path?: string;
  compat?: Compat;
}

export type ModelAddress = Pick<Model, "api" | "baseUrl">;

/** Whoever sends a request: the variables that apply to the provider, and the key. */
export interface Caller {
  env: Environment;
  key?: string;
}

/** A built-in provider: a row of data over a wire. */
export interface Provider {
  id: string;
  name: string;
  aliases?: string[];
  api: Api;
  /** `{NAME}` stands for an environment variable, which the provider then cannot do without. */
  baseUrl: string;
  /** Environment variables that may hold the key, strongest first. With none, only a login will do. */
  keyVariables: string[];
  /** The header that carries the key, where it is not the wire's usual one. */
  keyHeader?(api: string): string;
  /** Variables that `/login` asks for beside the key. */
  settings?: string[];
  compat?: Compat;
  /** Its id at models.dev, where that differs. */
  listedAs?: string;
  /** For a provider that models.dev does not keep up with. */
  models?: ModelDefinition[];
  /** Its models are whatever its server says they are. A local server also needs no key. */
  discovery?: "local" | "remote";
  /** Where this is missing or no longer listed, the newest model is the default. */
  defaultModel?: string;
  /** It answers an overlong prompt from a part of it, and reports nothing. */
  truncatesSilently?: boolean;
  /** With `hasOwnModels`, the account's list of models holds for the login, and not for an API key. */
  login?: { name: string; hasOwnModels?: boolean; needsClientId?: boolean; forbidden?: string };
  /** Undefined leaves out a listed model that our wires cannot reach here. */
  route?(model: ModelDefinition): Route | undefined;
  /** The address to use in place of a model's `baseUrl`. */
  address?(place: ModelAddress, caller: Caller): string;
  /** The name by which the server knows a model. */
  deployment?(modelId: string, env: Environment): string;
  headers?(messages: readonly Message[], sessionId?: string): Record<string, string>;
  /** Names the cloud credentials that the wire's SDK would find by itself, without looking at the network. */
  ambientCredentials?(env: Environment): string | undefined;
}

/** A provider as the user has it: built in, configured, or both. */
export interface ProviderEntry {
  id: string;
  name: string;
  /** Empty if only its models have addresses. */
  baseUrl: string;
  builtIn?: Provider;
  /** An extension's registration with models.json laid over it. */
  config: ProviderRegistration;
  /** Where `config.apiKey` was written, for the user. */
  keyOrigin: string;
}
