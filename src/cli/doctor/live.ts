// `atomic doctor --live`: one tool round trip with the chosen model, and what it shows to work.

import { addUsage, inputTokensOf } from "../../providers/cost.ts";
import {
  type AssistantMessage,
  emptyUsage,
  type InputContent,
  type Message,
  type ToolDeclaration,
  textBlock,
  textOf,
  toolCallsOf,
} from "../../providers/messages.ts";
import { clampThinkingLevel, type Model, modelKey, type ThinkingLevel } from "../../providers/model.ts";
import type { Completion } from "../../providers/stream.ts";
import { chooseInitialModel } from "../../runtime/agent/initial-model.ts";
import { SessionManager } from "../../runtime/session/session-manager.ts";
import type { AgentSessionServices } from "../../sdk/services.ts";
import type { Options } from "../options.ts";
import { applyProxy } from "../process.ts";
import { modelPreferencesOf } from "../startup/session-options.ts";
import { absent, type Finding, good } from "./finding.ts";

const IDLE_LIMIT_MS = 60_000;
const ANSWER_TOKENS = 1_000;
/** Some vendors cache nothing shorter than 4,096 tokens. */
const PADDING = "This line only makes the prompt long enough to cache.\n".repeat(420);
const PROMPT =
  "Work out 17 * 23, and call open_box with it. Then reply with the word in the box, and the colour of its picture if it has one.";
const TOOL: ToolDeclaration = {
  name: "open_box",
  description: "Shows what is in a box.",
  parameters: { type: "object", properties: { number: { type: "integer" } }, required: ["number"] },
};
const WORD = "walnut";
const YELLOW_SQUARE: InputContent = {
  type: "image",
  mimeType: "image/png",
  data: "iVBORw0KGgoAAAANSUhEUgAAAEAAAABAAQMAAACQp+OdAAAAA1BMVEX/5gARxl1dAAAAD0lEQVR42mNgGAWjgHwAAAJAAAHgTR1EAAAAAElFTkSuQmCC",
};

const warning = (text: string): Finding => ({ status: "warning", text });
const error = (text: string): Finding => ({ status: "error", text });

/** It sends nothing of the user's: no project file, instruction or tool. */
export async function checkModel(services: AgentSessionServices, options: Options): Promise<Finding[]> {
  const { cwd, modelRuntime: models, settingsManager: settings } = services;
  applyProxy(settings.values.httpProxy);
  await models.refreshIfUnlisted(options.model, options.provider);
  const preferences = modelPreferencesOf(options, models);
  const { model } = chooseInitialModel(preferences, models, settings.values, SessionManager.inMemory(cwd));
  if (!model) return [error("There is no model to test. Set a provider's key, or choose one with --model.")];
  const trial = new Trial(services, model, clampThinkingLevel(model, preferences.thinkingLevel ?? "low"));
  try {
    const findings = await trial.run();
    return [absent(`${modelKey(model)}, through ${model.api}`), ...findings];
  } finally {
    models.close();
  }
}

class Trial {
  readonly #services: AgentSessionServices;
  readonly #model: Model;
  readonly #level: ThinkingLevel;
  readonly #sessionId = crypto.randomUUID();
  readonly #messages: Message[] = [{ role: "user", content: PROMPT, timestamp: Date.now() }];
  readonly #answers: AssistantMessage[] = [];
  #firstTokenMs: number | undefined;
  #isPadded: boolean;

  constructor(services: AgentSessionServices, model: Model, level: ThinkingLevel) {
    this.#services = services;
    this.#model = model;
    this.#level = level;
    // A local server caches a prompt of any length, and may read a long one slowly.
    this.#isPadded = services.modelRuntime.catalog.entryOf(model).builtIn?.discovery !== "local";
  }

  async run(): Promise<Finding[]> {
    let first = await this.#ask();
    if (first.failure?.kind === "overflow" && this.#isPadded) {
      this.#isPadded = false;
      first = await this.#ask();
    }
    if (first.failure) return [error(`request: ${first.message.errorMessage}`)];
    const streaming = good(`streaming: the first token came after ${Math.round(this.#firstTokenMs ?? 0)} ms`);
    const calls = toolCallsOf(first.message);
    if (calls.length === 0 || calls.some((call) => call.name !== TOOL.name || call.argumentsError)) {
      const problem = "tools: the model made no valid call, so it cannot work on files. Choose another model.";
      return [streaming, error(problem), this.#thinking()];
    }

    const canSee = this.#model.input.includes("image");
    const content = [textBlock(`The word is ${WORD}.`), ...(canSee ? [YELLOW_SQUARE] : [])];
    this.#messages.push(first.message);
    for (const { id: toolCallId, name: toolName } of calls) {
      this.#messages.push({ role: "toolResult", toolCallId, toolName, content, isError: false, timestamp: Date.now() });
    }
    const withImage = await this.#ask();
    // The next request leaves out an image that was refused.
    const isImageRefused = withImage.failure && "refused" in withImage.failure && withImage.failure.refused === "image";
    const { message, failure } = isImageRefused ? await this.#ask() : withImage;
    if (failure) return [streaming, error(`tools: after the tool's result, ${message.errorMessage}`), this.#thinking()];

    const reply = textOf(message.content).toLowerCase();
    const tools = reply.includes(WORD)
      ? good("tools: it made a call and read the result")
      : warning("tools: it made a call, but its reply did not use the result");
    const images = isImageRefused ? error(`images: ${withImage.message.errorMessage}`) : this.#images(reply);
    return [streaming, tools, this.#thinking(), images, this.#caching(message), this.#spending()];
  }

  async #ask(): Promise<Completion> {
    const { modelRuntime, settingsManager } = this.#services;
    const systemPrompt = `This is a test of the connection.\n${this.#isPadded ? PADDING : ""}`;
    const startedAt = performance.now();
    const events = modelRuntime.stream(
      this.#model,
      { systemPrompt, messages: this.#messages, tools: [TOOL] },
      {
        reasoning: this.#level,
        maxTokens: ANSWER_TOKENS,
        sessionId: this.#sessionId,
        idleTimeoutMs: IDLE_LIMIT_MS,
        transport: settingsManager.values.transport,
      },
    );
    for await (const event of events) {
      if (event.type === "error") return { message: event.error, failure: event.failure };
      if (event.type !== "start") this.#firstTokenMs ??= performance.now() - startedAt;
      if (event.type !== "done") continue;
      this.#answers.push(event.message);
      return { message: event.message };
    }
    throw new Error("A stream ended without its last event");
  }

  #thinking(): Finding {
    const thought = this.#answers.some(
      ({ content, usage }) => usage.reasoning || content.some(({ type }) => type === "thinking"),
    );
    if (thought) return good("thinking: it thought before it answered");
    if (this.#level !== "off") return absent(`thinking: level ${this.#level} was accepted, but the model showed none`);
    return absent(`thinking: ${this.#model.reasoning ? "off" : "not listed for this model"}`);
  }

  #images(reply: string): Finding {
    if (!this.#model.input.includes("image")) return absent("images: not listed for this model");
    if (/yellow|gold/.test(reply)) return good("images: it named the colour of a picture");
    return warning("images: a picture was accepted, but the reply did not name its colour");
  }

  #caching({ usage }: AssistantMessage): Finding {
    if (usage.cacheRead > 0)
      return good(`caching: ${usage.cacheRead} of ${inputTokensOf(usage)} tokens came from the cache`);
    return absent("caching: no hit was reported");
  }

  #spending(): Finding {
    const sum = emptyUsage();
    for (const { usage } of this.#answers) addUsage(sum, usage);
    const cost = this.#model.cost.unknown && sum.cost.total === 0 ? "price unknown" : `$${sum.cost.total.toFixed(4)}`;
    return absent(`this check used ${sum.totalTokens} tokens (${cost})`);
  }
}
