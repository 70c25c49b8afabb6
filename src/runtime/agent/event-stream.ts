import { Emitter, type Unsubscribe } from "../../platform/emitter.ts";
import { messageOf } from "../../platform/errors.ts";
import type { SessionEvent } from "./events.ts";

/** Carries a session's events to its subscribers. One that throws stops neither the agent nor the others. */
export class EventStream {
  readonly #emitter = new Emitter<SessionEvent>();
  readonly #faults: string[] = [];

  subscribe(listener: (event: SessionEvent) => void): Unsubscribe {
    return this.#emitter.subscribe((event) => {
      try {
        listener(event);
      } catch (error) {
        // Telling of a failure to take a notice would never end.
        if (event.type !== "notice") this.#faults.push(`A subscriber failed on ${event.type}: ${messageOf(error)}`);
      }
    });
  }

  emit(event: SessionEvent): void {
    this.#emitter.emit(event);
    for (const message of this.#faults.splice(0)) this.emit({ type: "notice", notice: { type: "error", message } });
  }
}
