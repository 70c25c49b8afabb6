import type { AssistantMessage } from "../../../providers/messages.ts";
import type { AssistantMessageEvent } from "../../../providers/stream.ts";

/** A stream as pi's extensions make and read it: pushed into at one end, iterated or awaited at the other. */
export class EventStream<Event, Result = Event> implements AsyncIterable<Event> {
  private readonly final = Promise.withResolvers<Result>();
  private readonly waiting: Event[] = [];
  private arrival = Promise.withResolvers<void>();
  private ended = false;

  constructor(
    private readonly isLast?: (event: Event) => boolean,
    private readonly resultOf?: (event: Event) => Result | undefined,
  ) {}

  push(event: Event): void {
    if (this.ended) return;
    this.waiting.push(event);
    if (this.isLast?.(event)) this.end(this.resultOf?.(event));
    else this.arrival.resolve();
  }

  end(result?: Result): void {
    this.ended = true;
    if (result !== undefined) this.final.resolve(result);
    this.arrival.resolve();
  }

  /** Ends when `work` does. Its failure is `result`'s. */
  endWith(work: Promise<Result | undefined>): this {
    void work.catch((error: unknown) => void this.final.reject(error)).then((result) => this.end(result));
    return this;
  }

  result(): Promise<Result> {
    return this.final.promise;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Event> {
    while (this.waiting.length > 0 || !this.ended) {
      await this.arrival.promise;
      this.arrival = Promise.withResolvers();
      yield* this.waiting.splice(0);
    }
  }
}

export class AssistantMessageEventStream extends EventStream<AssistantMessageEvent, AssistantMessage> {
  /** Starts reading `events` at once, so that `result` settles whether or not anybody iterates. */
  static from(events: AsyncIterable<AssistantMessageEvent>): AssistantMessageEventStream {
    const stream = new AssistantMessageEventStream();
    const pump = async (): Promise<undefined> => {
      for await (const event of events) stream.push(event);
    };
    return stream.endWith(pump());
  }

  constructor() {
    super((event) => answerIn(event) !== undefined, answerIn);
  }
}

function answerIn(event: AssistantMessageEvent): AssistantMessage | undefined {
  if (event.type === "done") return event.message;
  return event.type === "error" ? event.error : undefined;
}
