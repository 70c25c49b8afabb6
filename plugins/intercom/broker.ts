import { messageOf } from "atomic-agent/plugin";
import { findAddresses, type Listener, listen } from "./transport/presence.ts";
import type { Delivery, Envelope, Peer } from "./transport/protocol.ts";

/** A peer, and the address of its process if that is not this one. */
export type Contact = Peer & { address?: string };

type Receive<Local> = (recipient: Local, envelope: Envelope, withdrawn: AbortSignal) => Promise<Delivery>;

/** Connects a session and its children to each other, and through one socket to the user's other processes. */
export class Broker<Local extends { id: string; describe(): Peer }> {
  readonly participants = new Map<string, Local>();
  /** Why other processes cannot reach this one, if so. */
  problem: string | undefined;
  private listener: Listener | undefined;

  constructor(
    private readonly directory: string,
    private readonly receive: Receive<Local>,
  ) {}

  add(participant: Local): void {
    this.participants.set(participant.id, participant);
    if (this.participants.size > 1) return;
    try {
      this.listener = listen(this.directory, (link) => {
        import("./transport/remote.ts").then(({ serve }) => serve(link, this)).catch(() => link.close());
      });
    } catch (error) {
      this.problem = messageOf(error);
    }
  }

  remove({ id }: Local): void {
    if (this.participants.delete(id) && this.participants.size === 0) this.listener?.close();
  }

  peers(): Peer[] {
    return [...this.participants.values()].map((participant) => participant.describe());
  }

  /** Every session that can be reached, here or in another process, whatever its groups. */
  async contacts(): Promise<Contact[]> {
    const { peersAt } = await import("./transport/remote.ts");
    const others = findAddresses(this.directory).filter((address) => address !== this.listener?.address);
    const remote = others.map(async (address) => (await peersAt(address)).map((peer) => ({ ...peer, address })));
    return [...this.peers(), ...(await Promise.all(remote)).flat()];
  }

  /** Aborting `withdrawn` withdraws a question. */
  async deliver(envelope: Envelope, withdrawn: AbortSignal, address?: string): Promise<Delivery> {
    if (address) return (await import("./transport/remote.ts")).deliverTo(address, envelope, withdrawn);
    const recipient = this.participants.get(envelope.to);
    if (!recipient) return { receipt: { status: "refused", reason: "that session has ended" } };
    return this.receive(recipient, envelope, withdrawn);
  }
}
