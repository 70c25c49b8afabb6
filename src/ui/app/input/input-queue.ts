import type { InputEvent } from "../../terminal/input-event.ts";

/** Keeps keys from landing in the wrong place while what they are meant for is still on its way. */
export class InputQueue {
  private readonly waiting: InputEvent[] = [];
  private holds = 0;

  constructor(
    private readonly deliver: (event: InputEvent) => void,
    private readonly afterRelease: () => void,
  ) {}

  readonly receive = (event: InputEvent): void => {
    this.waiting.push(event);
    this.drain();
  };

  /** Puts back events that came too early, to be delivered first. */
  replay(events: readonly InputEvent[]): void {
    this.waiting.unshift(...events);
    void this.hold(Promise.resolve());
  }

  /** Holds input until `work`, which must not itself need any, is done and whatever awaits it has had its turn. */
  async hold<Result>(work: Promise<Result>): Promise<Result> {
    this.holds++;
    try {
      return await work;
    } finally {
      setImmediate(() => this.release());
    }
  }

  private release(): void {
    this.holds--;
    if (this.waiting.length === 0) return;
    this.drain();
    this.afterRelease();
  }

  private drain(): void {
    while (this.holds === 0) {
      const event = this.waiting.shift();
      if (!event) return;
      this.deliver(event);
    }
  }
}
