import { byOfferedName } from "../names.ts";
import type { Server } from "../server.ts";

/** A tool or a prompt, and the server that has it. */
export interface ServerItem<Item> {
  server: Server;
  item: Item;
}

interface Registry<Item> {
  itemsOf(server: Server): readonly Item[] | undefined;
  register(name: string, offer: ServerItem<Item>): void;
  unregister(name: string): void;
}

/** Keeps what a session has registered, of tools or of prompts, the same as what the servers have. */
export class RegistrationSync<Item extends { name: string }> {
  #current = new Map<string, { offer: ServerItem<Item> }>();

  constructor(private readonly registry: Registry<Item>) {}

  get(name: string): ServerItem<Item> | undefined {
    return this.#current.get(name)?.offer;
  }

  update(servers: readonly Server[]): void {
    const { itemsOf, register, unregister } = this.registry;
    const before = this.#current;
    this.#current = byOfferedName(
      servers.flatMap((server) =>
        (itemsOf(server) ?? []).map((item) => ({ server: server.name, name: item.name, offer: { server, item } })),
      ),
    );
    for (const name of before.keys()) if (!this.#current.has(name)) unregister(name);
    for (const [name, { offer }] of this.#current) {
      if (before.get(name)?.offer.item !== offer.item) register(name, offer);
    }
  }
}
