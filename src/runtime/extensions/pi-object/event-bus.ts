import type { EventBus } from "../api/extension-api.ts";
import type { Bindings } from "../bindings.ts";
import type { Extension } from "../extension.ts";

interface Subscription {
  owner: Extension;
  channel: string;
  listener(data: unknown): unknown;
}

/** The one bus of a host. A listener lasts as long as its extension, and its faults are that extension's. */
export class SharedBus {
  readonly #subscriptions = new Set<Subscription>();
  readonly #bindings: Bindings;

  constructor(bindings: Bindings) {
    this.#bindings = bindings;
  }

  viewFor(owner: Extension): EventBus {
    return {
      on: (channel, listener) => {
        owner.assertNotRetired();
        const subscription = { owner, channel, listener };
        this.#subscriptions.add(subscription);
        return () => void this.#subscriptions.delete(subscription);
      },
      emit: (channel, data) => {
        owner.assertNotRetired();
        this.#emit(channel, data);
      },
    };
  }

  #emit(channel: string, data: unknown): void {
    const due = [...this.#subscriptions].filter((each) => each.channel === channel && each.owner.state !== "retired");
    for (const { owner, listener } of due)
      void this.#bindings.attempt(owner, `events:${channel}`, () => listener(data));
  }
}
