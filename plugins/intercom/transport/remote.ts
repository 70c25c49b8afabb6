// Both ends of a conversation with another process.

import { JsonSocket } from "./json-socket.ts";
import {
  type Delivery,
  type Envelope,
  type Peer,
  peerReplySchema,
  peersSchema,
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
const SILENT = { status: "refused", reason: "it does not respond" } as const;
const GONE = { status: "unanswered", reason: "it went away" } as const;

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
  const { link, response } = await call(address, { type: "peers" });
  link?.close();
  return peersSchema.safeParse(response).data?.peers ?? [];
}

/** Aborting `signal` withdraws a question. */
export async function deliverTo(address: string, envelope: Envelope, signal: AbortSignal): Promise<Delivery> {
  const { link, response } = await call(address, { type: "deliver", envelope });
  const receipt = receiptSchema.catch(SILENT).parse(response);
  if (!link || receipt.status === "refused" || !envelope.expectsAnswer || signal.aborted) {
    link?.close();
    return { receipt };
  }
  signal.addEventListener("abort", () => link.close(), { signal: link.closed });
  const answer = link.next().then(peerReplySchema.catch(GONE).parse, () => GONE);
  return { receipt, answer: answer.finally(() => link.close()) };
}

/** Gives no response if the process cannot be reached, or does not answer in time. */
async function call(address: string, request: Request): Promise<{ link?: JsonSocket; response?: unknown }> {
  const link = await new Promise<JsonSocket | undefined>((resolve) => {
    Bun.connect({ unix: address, socket: JsonSocket.handlers(resolve) }).catch(() => resolve(undefined));
  });
  using _limit = setTimeout(() => link?.close(), RESPONSE_LIMIT_MS);
  link?.send(request);
  return { link, response: await link?.next().catch(() => undefined) };
}
