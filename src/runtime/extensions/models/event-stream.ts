import type { AssistantMessage } from "../../../providers/messages.ts";
import type { AssistantMessageEvent } from "../../../providers/stream.ts";

/** A model's answer as pi's extensions make and read it: pushed into at one end, iterated or awaited at the other. */
export class AssistantMessageEventStream implements AsyncIterable<AssistantMessageEvent> {
  readonly #final = Promise.withResolvers<AssistantMessage>();
  readonly #waiting: AssistantMessageEvent[] = [];
  #wake: (() => void) | undefined;
  #ended = false;

  /** Starts reading `events` at once, so that `result` settles whether or not anybody iterates. */
  static from(events: AsyncIterable<AssistantMessageEvent>): AssistantMessageEventStream {
    const stream = new AssistantMessageEventStream();
    const pump = async (): Promise<void> => {
      for await (const event of events) stream.push(event);
    };
    pump()
      .catch(stream.#final.reject)
      .finally(() => stream.end());
    return stream;
  }

  push(event: AssistantMessageEvent): void {
    if (this.#ended) return;
    this.#waiting.push(event);
    if (event.type === "done") this.end(event.message);
    else if (event.type === "error") this.end(event.error);
    else this.#wake?.();
  }

  end(result?: AssistantMessage): void {
    this.#ended = true;
    if (result) this.#final.resolve(result);
    this.#wake?.();
  }

  result(): Promise<AssistantMessage> {
    return this.#final.promise;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<AssistantMessageEvent> {
    while (this.#waiting.length > 0 || !this.#ended) {
      if (this.#waiting.length === 0) {
        await new Promise<void>((resolve) => {
          this.#wake = resolve;
        });
      }
      yield* this.#waiting.splice(0);
    }
  }
}
