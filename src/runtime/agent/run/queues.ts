// Messages that arrive while the agent is busy, each waiting for its moment.

import { textOf, type UserMessage } from "../../../providers/messages.ts";
import type { CustomMessage } from "../../session/messages.ts";
import type { SessionScope } from "../scope.ts";

export type QueuedMessage = UserMessage | CustomMessage;

/** Steering is delivered after this turn's tools; a follow-up, once the agent would stop. */
export type QueueKind = "steer" | "followUp";

interface Waiting {
  queue: QueueKind;
  message: QueuedMessage;
  held: boolean;
}

/** The texts of the user's own messages. */
export interface QueueContents {
  steering: string[];
  followUp: string[];
}

export class MessageQueues {
  /** Sent along with the user's next prompt. */
  readonly forNextPrompt: CustomMessage[] = [];
  private waiting: Waiting[] = [];
  private paused = false;

  constructor(private readonly scope: SessionScope) {}

  get messages(): QueuedMessage[] {
    return this.waiting.map(({ message }) => message);
  }

  get contents(): QueueContents {
    const textsIn = (wanted: QueueKind): string[] =>
      this.waiting.flatMap(({ queue, message }) =>
        queue === wanted && message.role === "user" ? [textOf(message.content)] : [],
      );
    return { steering: textsIn("steer"), followUp: textsIn("followUp") };
  }

  /** Whether any message is waiting for `release`. */
  get isHolding(): boolean {
    return this.waiting.some(({ held }) => held);
  }

  get hasDeliverable(): boolean {
    return this.waiting.some(({ held }) => !held);
  }

  add(queue: QueueKind, message: QueuedMessage, position: "first" | "last" = "last"): void {
    const item = { queue, message, held: this.paused && message.role === "user" };
    this.replace(position === "first" ? [item, ...this.waiting] : [...this.waiting, item]);
  }

  take(queue: QueueKind): QueuedMessage[] {
    const ready = this.waiting.filter((item) => item.queue === queue && !item.held);
    const mode = this.scope.settings.values[queue === "steer" ? "steeringMode" : "followUpMode"];
    const taken = mode === "all" ? ready : ready.slice(0, 1);
    if (taken.length > 0) this.replace(this.waiting.filter((item) => !taken.includes(item)));
    return taken.map(({ message }) => message);
  }

  /** What a stopped agent starts again with: steering if there is any, else a follow-up. */
  takeNext(): QueuedMessage[] {
    const steering = this.take("steer");
    return steering.length > 0 ? steering : this.take("followUp");
  }

  /** Keeps what is waiting where it is, until `release`. */
  hold(): void {
    for (const item of this.waiting) item.held = true;
  }

  /** Holds the user's later messages too. */
  pause(): void {
    this.paused = true;
    this.hold();
  }

  /** Returns whether anything was being held. */
  release(): boolean {
    const { isHolding } = this;
    this.paused = false;
    for (const item of this.waiting) item.held = false;
    return isHolding;
  }

  /** Takes back the user's messages. An extension's, such as a child's report, are not the user's to lose. */
  clear(): QueueContents & { messages: UserMessage[] } {
    const cleared = { ...this.contents, messages: this.messages.filter((message) => message.role === "user") };
    this.replace(this.waiting.filter(({ message }) => message.role !== "user"));
    return cleared;
  }

  private replace(waiting: Waiting[]): void {
    const before = this.contents;
    this.waiting = waiting;
    const after = this.contents;
    if (!Bun.deepEquals(before, after)) this.scope.announce({ type: "queue_update", ...after });
  }
}
