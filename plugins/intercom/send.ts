// Finds a recipient, sends to it, and waits for the answer to a question.

import { settleWithin } from "atomic-agent/internal";
import { UserError } from "atomic-agent/plugin";
import type { Contact } from "./broker.ts";
import { listOf, nameOf, quoted, withAttachments } from "./format.ts";
import type { Participant } from "./participant.ts";
import type { Envelope, Receipt } from "./transport/protocol.ts";

const MAX_MESSAGE_CHARS = 200_000;
const ANSWER_LIMIT_MINUTES = 10;
const TOOLS_WAIT_MS = 5_000;
const MIN_ID_CHARS = 8;

const OUTCOMES: Record<Exclude<Receipt["status"], "refused">, string> = {
  started: "It has started a turn.",
  queued: "It is busy, and has the message queued.",
  held: "It is held until that session's user next prompts, since you have fewer tools or are outside its project.",
};

export type OutgoingMessage = Pick<Envelope, "text" | "attachments" | "delivery" | "expectsAnswer" | "replyTo">;

/** The message with its defaults. It refuses one that is too long. */
export function draft(text: string, options: Partial<OutgoingMessage> = {}): OutgoingMessage {
  const { attachments = [], delivery = "steer", expectsAnswer = false, replyTo } = options;
  if (withAttachments({ text, attachments }).length > MAX_MESSAGE_CHARS) {
    throw new UserError(
      `A message holds at most ${MAX_MESSAGE_CHARS} characters. Write it to a file and send the path.`,
    );
  }
  return { text, attachments, delivery, expectsAnswer, replyTo };
}

export async function reachableContacts(participant: Participant): Promise<Contact[]> {
  return (await participant.broker.contacts()).filter(
    (peer) => peer.id !== participant.id && participant.canReach(peer),
  );
}

export async function findContact(participant: Participant, to: string): Promise<Contact> {
  const wanted = to.trim().toLowerCase();
  const isNamed = ({ id, name }: Contact): boolean =>
    name?.toLowerCase() === wanted ||
    id.toLowerCase() === wanted ||
    (wanted.length >= MIN_ID_CHARS && (id.startsWith(wanted) || id.endsWith(wanted)));
  const contacts = await reachableContacts(participant);
  const [match, ...others] = contacts.filter(isNamed);
  if (match && others.length === 0) return match;
  if (match) throw new UserError(`"${to}" matches several sessions. Use an id:\n${listOf([match, ...others])}`);
  if (isNamed(participant.describe())) throw new UserError(`"${to}" is this session, which cannot write to itself.`);
  const known = contacts.length > 0 ? `These can be reached:\n${listOf(contacts)}` : "No other session is in them.";
  throw new UserError(`There is no session "${to}" in your groups. ${known}`);
}

/** What came of the message: its receipt, or the answer to a question. A failure is a UserError. */
export async function send(
  sender: Participant,
  peer: Contact,
  message: OutgoingMessage,
  signal?: AbortSignal,
): Promise<string> {
  const { pi, broker, asking } = sender;
  // The recipient compares our tools with its own, so those that are still on their way must be counted.
  const arriving = sender.isFamily(peer) ? [] : pi.getPendingNamespaces().map(({ ready }) => ready);
  await settleWithin(arriving, TOOLS_WAIT_MS, signal);
  const id = crypto.randomUUID().slice(0, 8);
  const envelope = { ...message, id, from: sender.describe(), tools: sender.tools(), to: peer.id };
  const deadline = AbortSignal.timeout(ANSWER_LIMIT_MINUTES * 60_000);
  const withdrawn = signal ? AbortSignal.any([signal, deadline]) : deadline;

  // Noted before the question leaves, or two that cross would each wait for the other.
  if (message.expectsAnswer) asking.set(id, peer.id);
  using _asked = { [Symbol.dispose]: () => asking.delete(id) };
  const { receipt, answer } = await broker.deliver(envelope, withdrawn, peer.address);
  if (receipt.status === "refused") throw new UserError(`Not delivered to ${nameOf(peer)}: ${receipt.reason}.`);
  pi.appendEntry("intercom_sent", { messageId: id, to: peer.id, name: peer.name, text: message.text });
  if (!answer) return `Message ${id} reached ${nameOf(peer)}. ${OUTCOMES[receipt.status]}`;

  const reply = await answer;
  signal?.throwIfAborted();
  if (reply.status === "unanswered") {
    const reason = deadline.aborted ? `${ANSWER_LIMIT_MINUTES} minutes passed` : reply.reason;
    throw new UserError(`No answer from ${nameOf(peer)}: ${reason}. Use your own judgement, and say so.`);
  }
  pi.appendEntry("intercom_received", { replyTo: id, from: peer.id, name: peer.name, text: reply.text });
  return `${nameOf(peer)} answered:\n${quoted(withAttachments(reply))}`;
}
