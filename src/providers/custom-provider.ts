// The code that an extension may bring for a provider: its own login, and its own wire.

import type { LoginInteraction } from "./login.ts";
import type { AssistantMessage, Message, SystemMessage, ToolCall, Usage } from "./messages.ts";
import type { Model } from "./model.ts";
import type { ModelContext, StreamOptions } from "./stream.ts";

type OAuthTokens = { access: string; refresh: string; expires: number } & Record<string, unknown>;

/** A login that an extension brings. */
export interface CustomOAuth {
  name: string;
  login(interaction: LoginInteraction): Promise<OAuthTokens>;
  refreshToken(tokens: OAuthTokens, signal?: AbortSignal): Promise<OAuthTokens>;
  getApiKey(tokens: OAuthTokens): string;
}

/** A wire that an extension brings. The prompt and tools are given both ways, since pi has had both. */
export type CustomStream = (
  model: Model,
  context: Omit<ModelContext, "messages"> & { messages: (SystemMessage | Message)[] },
  options: StreamOptions,
) => AsyncIterable<PiEvent>;

export type PiEvent =
  | { type: "start" }
  | { type: "text_start" | "thinking_start"; contentIndex: number }
  | { type: "toolcall_start"; contentIndex: number; id?: string; toolName?: string; partial?: AssistantMessage }
  | { type: "text_delta" | "thinking_delta" | "toolcall_delta"; contentIndex: number; delta: string }
  | { type: "text_end" | "thinking_end"; contentIndex: number; contentSignature?: string; redacted?: boolean }
  | { type: "toolcall_end"; contentIndex: number; toolCall?: ToolCall }
  // A server sends the usage or the error's text; an extension gives its whole message.
  | { type: "done"; reason: string; usage?: Usage; message?: AssistantMessage }
  | { type: "error"; reason: string; errorMessage?: string; error?: AssistantMessage };
