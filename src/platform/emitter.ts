export type Unsubscribe = () => void;

/** A synchronous channel for one type of event. */
export class Emitter<Event> {
  // Replaced, never mutated, so that a listener may unsubscribe while an event is being delivered.
  #listeners: readonly ((event: Event) => void)[] = [];

  subscribe(listener: (event: Event) => void): Unsubscribe {
    this.#listeners = [...this.#listeners, listener];
    return () => {
      this.#listeners = this.#listeners.filter((other) => other !== listener);
    };
  }

  emit(event: Event): void {
    for (const listener of this.#listeners) listener(event);
  }
}
