// What each action of the `intercom` and `contact_supervisor` tools does. Each gives the text of its result.

import { plural } from "atomic-agent/internal";
import { UserError } from "atomic-agent/plugin";
import { describePeer, listOf, nameOf, quoted, withAttachments } from "./format.ts";
import type { Inbox } from "./inbox.ts";
import type { IntercomInput, SupervisorInput } from "./parameters.ts";
import type { Participant } from "./participant.ts";
import { draft, findContact, type OutgoingMessage, reachableContacts, send } from "./send.ts";
import type { Envelope, Peer } from "./transport/protocol.ts";

type Action = (participant: Participant, input: IntercomInput, signal: AbortSignal) => string | Promise<string>;

export const ACTIONS: Record<IntercomInput["action"], Action> = {
  status: statusOf,
  send: write,
  ask: write,
  reply,

  async list(participant) {
    const contacts = await reachableContacts(participant);
    const peers = contacts.length > 0 ? `Peers:\n${listOf(contacts)}` : "No other session is in your groups.";
    return `${statusOf(participant)}\n${peers}`;
  },

  async groups(participant) {
    const names = (await participant.broker.contacts()).flatMap(({ groups }) => groups);
    const rows = [...Map.groupBy(names, (name) => name)].map(
      ([name, { length }]) =>
        `- ${name}: ${plural(length, "session")}${participant.groups.has(name) ? ", joined" : ""}`,
    );
    return rows.sort().join("\n");
  },

  pending({ inbox }) {
    const rows = inbox.questions.map(({ id, from, text }) => `${id} from ${nameOf(from)}:\n${quoted(text)}`);
    return rows.join("\n") || "No question is waiting for your answer.";
  },

  join(participant, input) {
    participant.groups.add(required(input, "group").trim());
    return statusOf(participant);
  },

  leave(participant, { group }) {
    if (!group) participant.groups.clear();
    else if (!participant.groups.delete(group.trim())) {
      throw new UserError(`You are not in ${group}.\n${statusOf(participant)}`);
    }
    if (participant.groups.size === 0) participant.groups.add(participant.homeGroup);
    return statusOf(participant);
  },
};

export function contactSupervisor(child: Participant, input: SupervisorInput, signal: AbortSignal): Promise<string> {
  const { parent } = child;
  if (!parent) throw new UserError("Your supervisor has ended. Use your own judgement, and say so.");
  const outgoing = draft(input.message, { expectsAnswer: input.reason === "need_decision" });
  return send(child, parent.describe(), outgoing, signal);
}

function statusOf(participant: Participant): string {
  const { problem } = participant.broker;
  return [
    `You: ${describePeer(participant.describe())}`,
    `Groups: ${[...participant.groups].join(", ")}`,
    ...(problem ? [`You can send, but other processes cannot reach you: ${problem}.`] : []),
  ].join("\n");
}

async function write(participant: Participant, input: IntercomInput, signal: AbortSignal): Promise<string> {
  const outgoing = draft(required(input, "message"), { ...input, expectsAnswer: input.action === "ask" });
  if (!outgoing.expectsAnswer && participant.inbox.questions.some(({ id }) => id === input.replyTo)) {
    return reply(participant, input, signal);
  }
  const contact = await findContact(participant, required(input, "to"));
  await confirm(participant, contact, outgoing, signal);
  return send(participant, contact, outgoing, signal);
}

async function reply(participant: Participant, input: IntercomInput, signal: AbortSignal): Promise<string> {
  const { id, from } = repliedTo(participant, input);
  const outgoing = draft(required(input, "message"), { ...input, replyTo: id });
  await confirm(participant, from, outgoing, signal);
  if (!participant.inbox.answer(id, { status: "answered", ...outgoing })) {
    return send(participant, await findContact(participant, from.id), outgoing, signal);
  }
  participant.pi.appendEntry("intercom_sent", { replyTo: id, to: from.id, name: from.name, text: outgoing.text });
  return `Answered ${nameOf(from)}.`;
}

type Received = Pick<Envelope, "id" | "from">;

function repliedTo({ inbox }: Participant, { replyTo, to }: IntercomInput): Received {
  const known = [...inbox.questions, ...inbox.recent];
  const found = replyTo ? known.find(({ id }) => id === replyTo) : impliedMessage(inbox, to);
  if (found) return found;
  const open = inbox.questions.map(({ id, from }) => `${id} from ${nameOf(from)}`).join(", ");
  const problem = replyTo ? `There is no message ${replyTo}.` : "It is not clear what you are replying to.";
  throw new UserError(`${problem} ${open ? `Set replyTo to one of: ${open}.` : "No question is open; use send."}`);
}

/** The message that began this run, else the only open question. An open question comes before a message that is none. */
function impliedMessage(inbox: Inbox, to: string | undefined): Received | undefined {
  const isFromRecipient = ({ from }: Received): boolean =>
    !to || from.name?.toLowerCase() === to.toLowerCase() || from.id.includes(to);
  const beganRun = ({ id }: Received): boolean => id === inbox.runOpener;
  const questions = inbox.questions.filter(isFromRecipient);
  if (questions.length === 0) return inbox.recent.filter(isFromRecipient).find(beganRun);
  return questions.length === 1 ? questions[0] : questions.find(beganRun);
}

async function confirm(sender: Participant, peer: Peer, outgoing: OutgoingMessage, signal: AbortSignal): Promise<void> {
  if (!sender.config.confirmSend || sender.isFamily(peer)) return;
  const { ui, hasUI } = sender.ctx;
  if (!hasUI) throw new UserError("Not sent: confirmSend is set in intercom/config.json, and there is no user to ask.");
  const text = withAttachments(outgoing);
  if (!(await ui.confirm(`Send to ${nameOf(peer)}?`, text, { signal }))) throw new UserError("The user declined.");
}

function required(input: IntercomInput, field: "to" | "message" | "group"): string {
  const value = input[field];
  if (!value?.trim()) throw new UserError(`intercom ${input.action} needs "${field}".`);
  return value;
}
