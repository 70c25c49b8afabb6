// Where all that is said to the agent arrives. Each message becomes a command, a new run, or an item in a queue.

import { UserError } from "../../platform/errors.ts";
import {
  blocksOf,
  type ImageContent,
  imagesOf,
  textBlock,
  textOf,
  type UserMessage,
} from "../../providers/messages.ts";
import type {
  CustomMessageDraft,
  SendMessageOptions,
  SendUserMessageOptions,
  UserContent,
} from "../extensions/api/messages.ts";
import { type Invocation, parseInvocation } from "../extensions/commands.ts";
import { expandPrompt } from "../resources/expand.ts";
import type { AgentMessage, CustomMessage } from "../session/messages.ts";
import type { ModelSelection } from "./model-selection.ts";
import type { MessageQueues, QueueKind } from "./run/queues.ts";
import type { Recorder } from "./run/recorder.ts";
import type { Runner } from "./run/runner.ts";
import type { SessionScope } from "./scope.ts";

export type Disposition = "started" | "queued" | "handled";
export type InputSource = "interactive" | "rpc" | "extension";

export interface PromptOptions {
  images?: readonly ImageContent[];
  /** Which queue it joins if the agent is running. Without one, that is an error. */
  streamingBehavior?: QueueKind;
  /** False sends a leading `/name` as it is. */
  expandPromptTemplates?: boolean;
  source?: InputSource;
  /** Called once the prompt's fate is known, and before any event of a run that it starts. */
  onAccepted?(disposition: Disposition): void;
}

interface InboxParts extends SessionScope {
  selection: ModelSelection;
  queues: MessageQueues;
  runner: Runner;
  recorder: Recorder;
}

export class Inbox {
  /** For the messages that are on their way to a run or a queue, perhaps held up by an extension. */
  private inTransit = new AbortController();

  constructor(private readonly parts: InboxParts) {}

  /** Resolves once the command that it names has finished, it is queued, or the run that it starts has settled. */
  async prompt(text: string, options: PromptOptions = {}): Promise<void> {
    this.parts.runner.requireOpen();
    const invocation = options.expandPromptTemplates === false ? undefined : this.commandIn(text);
    if (invocation) {
      await invocation.run();
      return options.onAccepted?.("handled");
    }
    const { signal } = this.inTransit;
    const message = await this.compose(text, options);
    return message ? this.submit(message, options, signal) : options.onAccepted?.("handled");
  }

  /** What is still on its way will arrive as if it had come just before the stop: held, or with its run aborted. */
  abort(): void {
    this.inTransit.abort();
    this.inTransit = new AbortController();
  }

  /** Queues a message without starting a run. */
  async enqueue(queue: QueueKind, text: string, options: PromptOptions): Promise<Disposition> {
    this.parts.runner.requireOpen();
    const command = this.commandIn(text)?.command;
    if (command) throw new UserError(`/${command.name} is a command, and cannot be queued. Send it as a prompt.`);
    const { signal } = this.inTransit;
    const message = await this.compose(text, { ...options, streamingBehavior: queue });
    if (!message) return "handled";
    this.parts.queues.add(queue, message);
    if (signal.aborted) this.parts.queues.hold();
    return "queued";
  }

  sendUserMessage(
    content: UserContent,
    { deliverAs, expandPromptTemplates = false }: SendUserMessageOptions = {},
  ): Promise<void> {
    return this.prompt(textOf(content), {
      images: imagesOf(blocksOf(content)),
      streamingBehavior: deliverAs === "interrupt" ? "steer" : deliverAs,
      expandPromptTemplates,
      source: "extension",
      onAccepted: (disposition) => {
        if (disposition === "queued" && deliverAs === "interrupt") this.parts.runner.interrupt();
      },
    });
  }

  async sendCustomMessage(
    draft: CustomMessageDraft,
    { triggerTurn, deliverAs = "steer" }: SendMessageOptions = {},
  ): Promise<void> {
    const { queues, runner, selection } = this.parts;
    const message: CustomMessage = { role: "custom", ...draft, timestamp: Date.now() };
    const canAnswer = selection.model !== undefined && !runner.isClosed;
    const wantsAnswer = (triggerTurn ?? runner.isRunning) && canAnswer;
    if (deliverAs === "nextTurn") queues.forNextPrompt.push(message);
    else if (!wantsAnswer) this.note(message);
    else if (runner.isIdle) await runner.start(message);
    else if (deliverAs !== "interrupt") queues.add(deliverAs, message);
    else {
      queues.add("steer", message, "first");
      runner.interrupt();
    }
  }

  /** Adds to the conversation without asking for an answer. */
  note(message: AgentMessage): void {
    this.parts.recorder.notes.push(message);
    if (this.parts.runner.isIdle) this.parts.recorder.storeNotes();
  }

  private async submit(message: UserMessage, options: PromptOptions, signal: AbortSignal): Promise<void> {
    const { streamingBehavior, onAccepted, source } = options;
    const { queues, runner, selection } = this.parts;
    while (!runner.isIdle && !streamingBehavior) {
      if (runner.isRunning) {
        const option = source === "extension" ? "deliverAs" : "streamingBehavior";
        throw new UserError(`The agent is busy. Set ${option} to "steer" or "followUp" to queue the message.`);
      }
      await runner.waitForIdle();
    }
    selection.requireModel();
    const fromUser = source !== "extension";
    if (fromUser) queues.release();
    if (!runner.isIdle && streamingBehavior) {
      queues.add(streamingBehavior, message);
      if (signal.aborted) queues.hold();
      return onAccepted?.("queued");
    }
    const settled = runner.start(message, fromUser ? queues.forNextPrompt.splice(0) : []);
    if (signal.aborted) runner.abort();
    onAccepted?.("started");
    await settled;
  }

  private commandIn(text: string): Invocation | undefined {
    return parseInvocation(text, () => this.parts.host.commands);
  }

  /** The message to send, once extensions, skills and templates have had their say; undefined if one took it over. */
  private async compose(typed: string, options: PromptOptions): Promise<UserMessage | undefined> {
    const { source = "interactive", expandPromptTemplates = true } = options;
    const streamingBehavior = this.parts.runner.isIdle ? undefined : options.streamingBehavior;
    const input = { text: typed, images: options.images?.length ? [...options.images] : undefined };
    const result = await this.parts.host.emit({ type: "input", ...input, source, streamingBehavior });
    if (result?.action === "handled") return undefined;
    const { text, images = [] } = result?.action === "transform" ? result : input;
    if (text.trim() === "" && images.length === 0) throw new UserError("The prompt is empty. Say what you want done.");
    const expanded = expandPromptTemplates ? expandPrompt(text, this.parts.resources.current) : text;
    const prepared = await Promise.all(images.map((image) => this.prepare(image)));
    const masked = this.parts.secrets.maskAround(expanded, source === "extension" ? "" : typed);
    return { role: "user", content: [textBlock(masked), ...prepared], timestamp: Date.now() };
  }

  /** An image that a provider refuses would fail every later request, so it is shrunk or refused before it is stored. */
  private async prepare({ data }: ImageContent): Promise<ImageContent> {
    const { prepareImage } = await import("../../tools/images.ts");
    return (await prepareImage(Buffer.from(data, "base64"), this.parts.settings.values.images)).image;
  }
}
