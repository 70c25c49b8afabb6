// `atomic-agent`: the agent as a library. docs/sdk.md is the guide to it.

export { ModelRuntime } from "../providers/model-runtime.ts";
export { AgentSession, type AgentState, type SessionStats } from "../runtime/agent/agent-session.ts";
export type { SessionEvent, SessionEvent as AgentSessionEvent } from "../runtime/agent/events.ts";
export type { PromptOptions } from "../runtime/agent/inbox.ts";
export {
  AgentSessionRuntime,
  MissingCwdError,
  type SessionFactory,
  type SessionRequest,
} from "../runtime/agent/session-runtime.ts";
export type { CompactionResult } from "../runtime/compaction/types.ts";
export type { SettingsPatch } from "../runtime/config/settings.ts";
export { SettingsManager } from "../runtime/config/settings-manager.ts";
export type { ResourceLoader, ResourceLoaderOptions, Resources } from "../runtime/resources/resource-loader.ts";
export type { SessionInfo } from "../runtime/session/catalog/session-info.ts";
export { SessionExistsError } from "../runtime/session/catalog/transfer.ts";
export { SessionBusyError } from "../runtime/session/file/lock.ts";
export { SessionManager } from "../runtime/session/session-manager.ts";
export { createAgentSession, createAgentSessionServices } from "./bound-session.ts";
export { DefaultResourceLoader } from "./bundled-plugins.ts";
export {
  type CreateAgentSessionOptions,
  type CreateAgentSessionResult,
  createAgentSessionFromServices,
  createAgentSessionRuntime,
} from "./create-session.ts";
export * from "./plugin.ts";
export { RpcClient, type RpcClientOptions, type RpcEvent, type RpcState } from "./rpc-client.ts";
export type { AgentSessionServices, ServicesOptions } from "./services.ts";
