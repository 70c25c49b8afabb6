// `atomic doctor --live`: one tool round trip with the chosen model, and what it shows to work.

import { addUsage, inputTokensOf } from "../../providers/cost.ts";
import { emptyUsage, type Message, textBlock, textOf, toolCallsOf } from "../../providers/messages.ts";
import { clampThinkingLevel, type Model, modelKey, type ThinkingLevel } from "../../providers/model.ts";
import type { Completion } from "../../providers/stream.ts";
import { chooseInitialModel } from "../../runtime/agent/initial-model.ts";
import { SessionManager } from "../../runtime/session/session-manager.ts";
import type { AgentSessionServices } from "../../sdk/services.ts";
import type { Options } from "../options.ts";
import { modelOptionsOf } from "../startup/session-options.ts";
import { absent, broken, type Finding, good, warning } from "./finding.ts";

const LIMITS = { idleTimeoutMs: 60_000, maxTokens: 1_000 };
/** Some vendors cache nothing shorter than 4,096 tokens. */
const PADDING = "This line only makes the prompt long enough to cache.\n".repeat(420);
const PROMPT =
  "Work out 17 * 23, and call open_box with it. Then reply with the word in the box, and the colour of its picture if it has one.";
const TOOL = {
  name: "open_box",
  description: "Shows what is in a box.",
  parameters: { type: "object", properties: { number: { type: "integer" } }, required: ["number"] },
};
const WORD = "walnut";
const YELLOW_SQUARE = {
  type: "image",
  mimeType: "image/png",
  data: "iVBORw0KGgoAAAANSUhEUgAAAEAAAABAAQMAAACQp+OdAAAAA1BMVEX/5gARxl1dAAAAD0lEQVR42mNgGAWjgHwAAAJAAAHgTR1EAAAAAElFTkSuQmCC",
} as const;

/** It sends nothing of the user's: no project file, instruction or tool. */
export async function checkModel(services: AgentSessionServices, options: Options): Promise<Finding[]> {
  const { cwd, modelRuntime: models, settingsManager: settings } = services;
  await models.refreshIfUnlisted(options.model, options.provider);
  const preferences = modelOptionsOf(options, models);
  const { model } = chooseInitialModel(preferences, models, settings.values, SessionManager.inMemory(cwd));
  if (!model) return [broken("There is no model to test. Set a provider's key, or choose one with --model.")];
  const level = clampThinkingLevel(model, preferences.thinkingLevel ?? "low");
  const findings = await roundTrip(services, model, level).finally(() => models.close());
  return [absent(`${modelKey(model)}, through ${model.api}`), ...findings];
}

async function roundTrip(services: AgentSessionServices, model: Model, reasoning: ThinkingLevel): Promise<Finding[]> {
  const { modelRuntime, settingsManager } = services;
  const options = { ...LIMITS, reasoning, sessionId: crypto.randomUUID(), transport: settingsManager.values.transport };
  const messages: Message[] = [{ role: "user", content: PROMPT, timestamp: Date.now() }];
  const spent = emptyUsage();
  // A local server caches a prompt of any length, and may read a long one slowly.
  let padding = modelRuntime.catalog.entryOf(model).builtIn?.discovery === "local" ? "" : PADDING;
  let firstTokenMs: number | undefined;
  let thinking = absent(`thinking: level ${reasoning} was accepted, but the model showed none`);
  if (reasoning === "off") thinking = absent(`thinking: ${model.reasoning ? "off" : "not listed for this model"}`);

  async function ask(): Promise<Completion> {
    const context = { systemPrompt: `This is a test of the connection.\n${padding}`, messages, tools: [TOOL] };
    const startedAt = performance.now();
    for await (const event of modelRuntime.stream(model, context, options)) {
      if (event.type === "error") return { message: event.error, failure: event.failure };
      if (event.type !== "start") firstTokenMs ??= performance.now() - startedAt;
      if (event.type !== "done") continue;
      const { content, usage } = event.message;
      addUsage(spent, usage);
      const thought = usage.reasoning || content.some(({ type }) => type === "thinking");
      if (thought) thinking = good("thinking: it thought before it answered");
      return { message: event.message };
    }
    throw new Error("A stream ended without its last event");
  }

  let first = await ask();
  if (first.failure?.kind === "overflow" && padding) {
    padding = "";
    first = await ask();
  }
  if (first.failure) return [broken(`request: ${first.message.errorMessage}`)];
  const streaming = good(`streaming: the first token came after ${Math.round(firstTokenMs ?? 0)} ms`);
  const calls = toolCallsOf(first.message);
  if (calls.length === 0 || calls.some((call) => call.name !== TOOL.name || call.argumentsError)) {
    const problem = "tools: the model made no valid call, so it cannot work on files. Choose another model.";
    return [streaming, broken(problem), thinking];
  }

  const content = [textBlock(`The word is ${WORD}.`), ...(model.input.includes("image") ? [YELLOW_SQUARE] : [])];
  messages.push(first.message);
  for (const { id: toolCallId, name: toolName } of calls) {
    messages.push({ role: "toolResult", toolCallId, toolName, content, isError: false, timestamp: Date.now() });
  }
  const withImage = await ask();
  // The next request leaves out an image that was refused.
  const isImageRefused = withImage.failure && "refused" in withImage.failure && withImage.failure.refused === "image";
  const { message, failure } = isImageRefused ? await ask() : withImage;
  if (failure) return [streaming, broken(`tools: after the tool's result, ${message.errorMessage}`), thinking];

  const reply = textOf(message.content).toLowerCase();
  const { cacheRead } = message.usage;
  const cost = model.cost.unknown && spent.cost.total === 0 ? "price unknown" : `$${spent.cost.total.toFixed(4)}`;
  return [
    streaming,
    reply.includes(WORD)
      ? good("tools: it made a call and read the result")
      : warning("tools: it made a call, but its reply did not use the result"),
    thinking,
    isImageRefused ? broken(`images: ${withImage.message.errorMessage}`) : judgeImages(model, reply),
    cacheRead > 0
      ? good(`caching: ${cacheRead} of ${inputTokensOf(message.usage)} tokens came from the cache`)
      : absent("caching: no hit was reported"),
    absent(`this check used ${spent.totalTokens} tokens (${cost})`),
  ];
}

function judgeImages(model: Model, reply: string): Finding {
  if (!model.input.includes("image")) return absent("images: not listed for this model");
  if (/yellow|gold/.test(reply)) return good("images: it named the colour of a picture");
  return warning("images: a picture was accepted, but the reply did not name its colour");
}
