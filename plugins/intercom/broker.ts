import { join } from "node:path";
import { messageOf } from "atomic-agent/plugin";
import { findProcesses, type Listener, listen } from "./transport/presence.ts";
import type { Delivery, Envelope, Peer } from "./transport/protocol.ts";

/** A peer, and the way to it. */
export interface Contact {
  peer: Peer;
  /** Aborting `signal` withdraws a question. */
  deliver(envelope: Envelope, signal: AbortSignal): Promise<Delivery>;
}

type Receive<Local> = (recipient: Local, envelope: Envelope, withdrawn: AbortSignal) => Promise<Delivery>;

/** Connects a session and its children to each other, and through one socket to the user's other processes. */
export class Broker<Local extends { id: string; describe(): Peer }> {
  readonly #directory: string;
  readonly #participants = new Map<string, Local>();
  readonly #receive: Receive<Local>;
  #listener: Listener | undefined;
  #problem: string | undefined;

  constructor(agentDir: string, receive: Receive<Local>) {
    this.#receive = receive;
    this.#directory = join(agentDir, "intercom");
  }

  /** Why other processes cannot reach this one, if so. */
  get problem(): string | undefined {
    return this.#problem;
  }

  add(participant: Local): void {
    if (this.#participants.size === 0) this.#listen();
    this.#participants.set(participant.id, participant);
  }

  remove(participant: Local): void {
    if (this.#participants.delete(participant.id) && this.#participants.size === 0) this.#listener?.close();
  }

  participant(id: string): Local | undefined {
    return this.#participants.get(id);
  }

  peers(): Peer[] {
    return [...this.#participants.values()].map((participant) => participant.describe());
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
    const recipient = this.#participants.get(envelope.to);
    if (!recipient) return { receipt: { status: "refused", reason: "that session has ended" } };
    return this.#receive(recipient, envelope, withdrawn);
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
