// A ModelRuntime in this process, cut off from the machine's keys, proxies, local servers and cloud metadata.

import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { AssistantMessage, Message, ToolCall } from "../../src/providers/messages.ts";
import { ModelRuntime } from "../../src/providers/model-runtime.ts";

const INHERITED = /KEY|TOKEN|^(AWS|AZURE|GOOGLE|GCLOUD|CLOUDFLARE|COPILOT|OPENAI|ANTHROPIC|ATOMIC|PI)_/;

export class Sandbox implements Disposable {
  readonly agentDir = mkdtempSync(join(tmpdir(), "atomic-providers-"));
  readonly #saved = { ...process.env };
  readonly #cleanups: (() => unknown)[] = [];

  constructor(env: Record<string, string> = {}) {
    for (const name of Object.keys(process.env)) if (INHERITED.test(name)) delete process.env[name];
    const nothing = this.serve(() => new Response("nothing here", { status: 404 }));
    Object.assign(process.env, {
      OLLAMA_HOST: nothing,
      LLAMA_BASE_URL: nothing,
      LMSTUDIO_BASE_URL: nothing,
      ATOMIC_CATALOG_URL: nothing,
      AWS_EC2_METADATA_DISABLED: "true",
      AWS_CONFIG_FILE: join(this.agentDir, "aws-config"),
      AWS_SHARED_CREDENTIALS_FILE: join(this.agentDir, "aws-credentials"),
      METADATA_SERVER_DETECTION: "none",
      ...env,
    });
  }

  /** Starts a loopback server and returns its address. */
  serve(fetch: (request: Request) => Response | Promise<Response>): string {
    const server = Bun.serve({ hostname: "127.0.0.1", port: 0, idleTimeout: 0, fetch });
    this.onDispose(() => server.stop(true));
    return server.url.origin;
  }

  write(name: string, content: string | object): string {
    const path = join(this.agentDir, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
    return path;
  }

  read(name: string): string {
    return readFileSync(join(this.agentDir, name), "utf8");
  }

  /** A new runtime; `providers` replaces models.json. */
  runtime(providers?: object): ModelRuntime {
    if (providers) this.write("models.json", { providers });
    const runtime = new ModelRuntime(this.agentDir);
    this.onDispose(() => runtime.close());
    return runtime;
  }

  onDispose(cleanup: () => unknown): void {
    this.#cleanups.push(cleanup);
  }

  [Symbol.dispose](): void {
    for (const cleanup of this.#cleanups.reverse()) cleanup();
    for (const name of Object.keys(process.env)) if (!(name in this.#saved)) delete process.env[name];
    Object.assign(process.env, this.#saved);
    rmSync(this.agentDir, { recursive: true, force: true });
  }
}

export const PNG = {
  type: "image",
  mimeType: "image/png",
  data: "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
} as const;

export const WEATHER = {
  name: "weather",
  description: "The weather in a city",
  parameters: { type: "object", properties: { city: { type: "string" } }, required: ["city"] },
};

export function user(content): Message {
  return { role: "user", content, timestamp: 0 };
}

export function result(call: Pick<ToolCall, "id" | "name">, content, isError = false): Message {
  const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
  return { role: "toolResult", toolCallId: call.id, toolName: call.name, content: blocks, isError, timestamp: 0 };
}

/** A message as it comes back from a session file. */
export function stored(message: AssistantMessage): AssistantMessage {
  return JSON.parse(JSON.stringify(message));
}

export const HELLO = { systemPrompt: "Be brief.", messages: [user("hello")] };

export function sse(...events: object[]): Response {
  const text = events.map(
    (event) => `${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
  );
  return new Response(text.join(""), { headers: { "content-type": "text/event-stream" } });
}
