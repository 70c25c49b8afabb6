// Events about the model, and the traffic to its provider.

import type { Model, ThinkingLevel } from "../../../../providers/model.ts";

export interface ModelPayloads {
  model_select: { model: Model; previousModel: Model | undefined; source: "set" | "cycle" | "restore" | "fallback" };
  thinking_level_select: { level: ThinkingLevel; previousLevel: ThinkingLevel };
  /** Change them in place; null deletes one. */
  before_provider_headers: { headers: Record<string, string | null> };
  before_provider_request: { payload: unknown };
  after_provider_response: { status: number; headers: Record<string, string> };
  provider_stream_event: { provider: string; api: string; model: string; data: unknown };
}

export interface ModelResults {
  /** Anything but undefined replaces the payload. */
  before_provider_request: unknown;
}
