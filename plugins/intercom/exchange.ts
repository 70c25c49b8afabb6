import { join } from "node:path";
import { messageOf } from "atomic-agent/plugin";
import type { Member } from "./member.ts";
import { findProcesses, type Listener, listen } from "./transport/presence.ts";
import type { Delivery, Envelope, Peer } from "./transport/protocol.ts";

/** A peer, and the way to it. */
export interface Contact {
  peer: Peer;
  /** Aborting `signal` withdraws a question. */
  deliver(envelope: Envelope, signal: AbortSignal): Promise<Delivery>;
}

/** Connects a session and its children to each other, and through one socket to the user's other processes. */
export class Exchange {
  readonly #directory: string;
  readonly #members = new Map<string, Member>();
  #listener: Listener | undefined;
  #problem: string | undefined;

  constructor(agentDir: string) {
    this.#directory = join(agentDir, "intercom");
  }

  /** Why other processes cannot reach this one, if so. */
  get problem(): string | undefined {
    return this.#problem;
  }

  add(member: Member): void {
    if (this.#members.size === 0) this.#listen();
    this.#members.set(member.id, member);
  }

  remove(member: Member): void {
    if (this.#members.delete(member.id) && this.#members.size === 0) this.#listener?.close();
  }

  member(id: string): Member | undefined {
    return this.#members.get(id);
  }

  peers(): Peer[] {
    return [...this.#members.values()].map((member) => member.describe());
  }

  /** Every session that can be reached, here or in another process, whatever its groups. */
  async contacts(): Promise<Contact[]> {
    const { peersAt, deliverTo } = await import("./transport/remote.ts");
    const others = findProcesses(this.#directory).filter(({ address }) => address !== this.#listener?.address);
    const remote = others.map(async ({ address }) =>
      (await peersAt(address)).map((peer): Contact => ({ peer, deliver: (...args) => deliverTo(address, ...args) })),
    );
    return [...this.peers().map((peer) => this.localContact(peer)), ...(await Promise.all(remote)).flat()];
  }

  localContact(peer: Peer): Contact {
    return { peer, deliver: (...args) => this.deliver(...args) };
  }

  async deliver(envelope: Envelope, withdrawn: AbortSignal): Promise<Delivery> {
    const { receive } = await import("./receive.ts");
    const recipient = this.#members.get(envelope.to);
    if (!recipient) return { receipt: { status: "refused", reason: "that session has ended" } };
    return receive(recipient, envelope, withdrawn);
  }

  #listen(): void {
    try {
      this.#listener = listen(this.#directory, (link) => {
        import("./transport/remote.ts").then(({ serve }) => serve(link, this)).catch(() => link.close());
      });
    } catch (error) {
      this.#problem = messageOf(error);
    }
  }
}
