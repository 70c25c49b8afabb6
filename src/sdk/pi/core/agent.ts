import { UserError } from "../../../platform/errors.ts";
import { type ImageContent, textBlock } from "../../../providers/messages.ts";
import type { Model, ThinkingLevel } from "../../../providers/model.ts";
import type { AgentMessage } from "../../../runtime/session/messages.ts";
import { type AgentContext, type AgentEvent, type LoopConfig, runAgentLoop, type StreamFn } from "./loop.ts";

type Listener = (event: AgentEvent, signal: AbortSignal) => unknown;
type State = AgentContext & {
  model?: Model;
  thinkingLevel: ThinkingLevel;
  isStreaming: boolean;
  errorMessage?: string;
};
type Options = Omit<LoopConfig, "model"> & { initialState?: Partial<State>; streamFn?: StreamFn };

/** pi's loop with a conversation and queues. Its options become fields, which callers may change between runs. */
export class Agent {
  readonly state: State;
  streamFunction: StreamFn | undefined;
  readonly #listeners = new Set<Listener>();
  readonly #steering: AgentMessage[] = [];
  readonly #followUps: AgentMessage[] = [];
  #stop = new AbortController();
  #run: Promise<unknown> = Promise.resolve();

  constructor({ initialState, streamFn, ...hooks }: Options = {}) {
    const messages = [...(initialState?.messages ?? [])];
    this.state = { tools: [], thinkingLevel: "off", ...initialState, messages, isStreaming: false };
    Object.assign(this, { streamFunction: streamFn }, hooks);
  }

  subscribe(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  steer = (message: AgentMessage): void => void this.#steering.push(message);
  followUp = (message: AgentMessage): void => void this.#followUps.push(message);
  hasQueuedMessages = (): boolean => this.#steering.length + this.#followUps.length > 0;
  abort = (): void => this.#stop.abort();
  waitForIdle = async (): Promise<void> => void (await Promise.allSettled([this.#run]));
  continue = (): Promise<void> => this.prompt(this.state.messages.at(-1)?.role === "assistant" ? this.#next() : []);

  clearAllQueues(): void {
    this.#steering.length = this.#followUps.length = 0;
  }

  reset(): void {
    this.clearAllQueues();
    Object.assign(this.state, { messages: [], errorMessage: undefined });
  }

  async prompt(input: string | AgentMessage | AgentMessage[], images: ImageContent[] = []): Promise<void> {
    const { state } = this;
    const { model, thinkingLevel: reasoning } = state;
    if (!model) throw new UserError("The Agent has no model. Set initialState.model.");
    if (state.isStreaming) throw new UserError("The Agent is working. Use steer or followUp, or wait for it.");
    const prompts: AgentMessage[] =
      typeof input === "string"
        ? [{ role: "user", content: [textBlock(input), ...images], timestamp: Date.now() }]
        : [input].flat();
    this.#stop = new AbortController();
    const { signal } = this.#stop;
    const emit = async (event: AgentEvent): Promise<void> => {
      if (event.type === "message_end" && event.message) state.messages.push(event.message);
      if (event.message?.role === "assistant") state.errorMessage = event.message.errorMessage;
      for (const listener of this.#listeners) await listener(event, signal);
    };
    const queues = {
      getSteeringMessages: () => this.#steering.splice(0, 1),
      getFollowUpMessages: () => this.#followUps.splice(0, 1),
    };
    state.isStreaming = true;
    const config = { ...this, ...queues, model, reasoning: reasoning === "off" ? undefined : reasoning };
    this.#run = runAgentLoop(prompts, state, config, emit, signal, this.streamFunction).finally(() => {
      state.isStreaming = false;
    });
    await this.#run;
  }

  #next(): AgentMessage[] {
    return this.#steering.length > 0 ? [] : this.#followUps.splice(0, 1);
  }
}
