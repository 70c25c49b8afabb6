// Keeps what a session has registered, of tools or of prompts, the same as what the servers have.

import { byOfferedName } from "../names.ts";
import type { Server } from "../server.ts";

/** A tool or a prompt, and the server that has it. */
export interface Offer<Item> {
  server: Server;
  item: Item;
}

export class Offers<Item extends { name: string }> {
  byName = new Map<string, { offer: Offer<Item> }>();

  constructor(
    private readonly register: (name: string, offer: Offer<Item>) => void,
    private readonly unregister: (name: string) => void,
  ) {}

  update(servers: readonly Server[], itemsOf: (server: Server) => readonly Item[] | undefined): void {
    const before = this.byName;
    const offers = servers.flatMap((server) => (itemsOf(server) ?? []).map((item) => ({ server, item })));
    this.byName = byOfferedName(offers.map((offer) => ({ server: offer.server.name, name: offer.item.name, offer })));
    for (const name of before.keys()) if (!this.byName.has(name)) this.unregister(name);
    for (const [name, { offer }] of this.byName)
      if (before.get(name)?.offer.item !== offer.item) this.register(name, offer);
  }
}
