// Finds a recipient, sends to it, and waits for the answer to a question.

import { settleWithin } from "atomic-agent/internal";
import { UserError } from "atomic-agent/plugin";
import type { Contact } from "./broker.ts";
import { describePeer, nameOf, quoted, withAttachments } from "./format.ts";
import type { Attachment } from "./parameters.ts";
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

export interface OutgoingMessage {
  text: string;
  attachments?: Attachment[];
  delivery?: Envelope["delivery"];
  expectsAnswer?: boolean;
  replyTo?: string;
}

export async function reachableContacts(participant: Participant): Promise<Contact[]> {
  return (await participant.broker.contacts()).filter(
    ({ peer }) => peer.id !== participant.id && participant.canReach(peer),
  );
}

export async function findContact(participant: Participant, to: string): Promise<Contact> {
  const wanted = to.trim().toLowerCase();
  const isNamed = ({ id, name }: Contact["peer"]): boolean =>
    name?.toLowerCase() === wanted ||
    id.toLowerCase() === wanted ||
    (wanted.length >= MIN_ID_CHARS && (id.startsWith(wanted) || id.endsWith(wanted)));
  const contacts = await reachableContacts(participant);
  const [match, ...others] = contacts.filter(({ peer }) => isNamed(peer));
  if (match && others.length === 0) return match;
  if (match) throw new UserError(`"${to}" matches several sessions. Use an id:\n${listOf([match, ...others])}`);
  if (isNamed(participant.describe())) throw new UserError(`"${to}" is this session, which cannot write to itself.`);
  const known = contacts.length > 0 ? `These can be reached:\n${listOf(contacts)}` : "No other session is in them.";
  throw new UserError(`There is no session "${to}" in your groups. ${known}`);
}

export function listOf(contacts: readonly Contact[]): string {
  return contacts.map(({ peer }) => `- ${describePeer(peer)}`).join("\n");
}

export function checkSize({ text, attachments = [] }: OutgoingMessage): void {
  if (withAttachments(text, attachments).length <= MAX_MESSAGE_CHARS) return;
  throw new UserError(`A message holds at most ${MAX_MESSAGE_CHARS} characters. Write it to a file and send the path.`);
}

/** What came of the letter: its receipt, or the answer to a question. A failure is a UserError. */
export async function send(
  participant: Participant,
  contact: Contact,
  outgoing: OutgoingMessage,
  signal?: AbortSignal,
): Promise<string> {
  checkSize(outgoing);
  // The recipient compares our tools with its own, so those that are still on their way must be counted.
  const arriving = participant.isFamily(contact.peer)
    ? []
    : participant.pi.getPendingNamespaces().map(({ ready }) => ready);
  await settleWithin(arriving, TOOLS_WAIT_MS, signal);
  if (!outgoing.expectsAnswer) return post(participant, contact, outgoing, signal);

  // Noted before the question leaves, or two that cross would each wait for the other.
  participant.awaited.push(contact.peer.id);
  try {
    return await post(participant, contact, outgoing, signal);
  } finally {
    participant.awaited.splice(participant.awaited.indexOf(contact.peer.id), 1);
  }
}

async function post(
  participant: Participant,
  contact: Contact,
  outgoing: OutgoingMessage,
  signal?: AbortSignal,
): Promise<string> {
  const { peer } = contact;
  const envelope = envelopeOf(participant, peer.id, outgoing);
  const deadline = AbortSignal.timeout(ANSWER_LIMIT_MINUTES * 60_000);

  const { receipt, answer } = await contact.deliver(envelope, signal ? AbortSignal.any([signal, deadline]) : deadline);
  if (receipt.status === "refused") throw new UserError(`Not delivered to ${nameOf(peer)}: ${receipt.reason}.`);
  participant.pi.appendEntry("intercom_sent", {
    messageId: envelope.id,
    to: peer.id,
    name: peer.name,
    text: outgoing.text,
  });
  if (!answer) return `Message ${envelope.id} reached ${nameOf(peer)}. ${OUTCOMES[receipt.status]}`;

  const outcome = await answer;
  signal?.throwIfAborted();
  if (outcome.status === "unanswered") {
    const reason = deadline.aborted ? `${ANSWER_LIMIT_MINUTES} minutes passed` : outcome.reason;
    throw new UserError(`No answer from ${nameOf(peer)}: ${reason}. Use your own judgement, and say so.`);
  }
  const { text, attachments } = outcome;
  participant.pi.appendEntry("intercom_received", { replyTo: envelope.id, from: peer.id, name: peer.name, text });
  return `${nameOf(peer)} answered:\n${quoted(withAttachments(text, attachments))}`;
}

function envelopeOf(participant: Participant, to: string, outgoing: OutgoingMessage): Envelope {
  const { text, attachments = [], delivery = "steer", expectsAnswer = false, replyTo } = outgoing;
  const id = crypto.randomUUID().slice(0, 8);
  return {
    id,
    from: participant.describe(),
    tools: participant.tools(),
    to,
    text,
    attachments,
    delivery,
    expectsAnswer,
    replyTo,
  };
}
