// Both ends of a conversation with another process.

import { JsonSocket } from "./json-socket.ts";
import {
  type Delivery,
  type Envelope,
  type Peer,
  type PeerReply,
  peerReplySchema,
  peersSchema,
  type Receipt,
  type Request,
  receiptSchema,
  requestSchema,
} from "./protocol.ts";

interface LocalPeers {
  peers(): Peer[];
  deliver(envelope: Envelope, withdrawn: AbortSignal): Promise<Delivery>;
}

/** A process that is suspended accepts connections and never answers. */
const RESPONSE_LIMIT_MS = 5_000;
const SILENT: Receipt = { status: "refused", reason: "it does not respond" };
const GONE: PeerReply = { status: "unanswered", reason: "it went away" };

export async function serve(link: JsonSocket, broker: LocalPeers): Promise<void> {
  const { data: request } = requestSchema.safeParse(await link.next());
  if (!request) return link.send({ status: "refused", reason: "it runs another version of atomic" });
  if (request.type === "peers") return link.send({ peers: broker.peers() });
  const { receipt, answer } = await broker.deliver(request.envelope, link.closed);
  link.send(receipt);
  if (answer) link.send(await answer);
}

/** The sessions of the process at `address`; none if it does not answer. */
export async function peersAt(address: string): Promise<Peer[]> {
  try {
    const { link, response } = await call(address, { type: "peers" });
    link.close();
    return peersSchema.parse(response).peers;
  } catch {
    return [];
  }
}

/** Aborting `signal` withdraws a question. */
export async function deliverTo(address: string, envelope: Envelope, signal: AbortSignal): Promise<Delivery> {
  const called = await call(address, { type: "deliver", envelope }).catch(() => undefined);
  if (!called) return { receipt: SILENT };
  const { link, response } = called;
  const receipt = receiptSchema.catch(SILENT).parse(response);
  if (receipt.status === "refused" || !envelope.expectsAnswer || signal.aborted) {
    link.close();
    return { receipt };
  }
  signal.addEventListener("abort", () => link.close(), { signal: link.closed });
  const answer = link.next().then(peerReplySchema.catch(GONE).parse, () => GONE);
  return { receipt, answer: answer.finally(() => link.close()) };
}

async function call(address: string, request: Request): Promise<{ link: JsonSocket; response: unknown }> {
  const link = await JsonSocket.connect(address);
  const timer = setTimeout(() => link.close(), RESPONSE_LIMIT_MS);
  link.send(request);
  const response = await link.next().catch(() => undefined);
  clearTimeout(timer);
  return { link, response };
}
