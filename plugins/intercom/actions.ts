// What each action of the `intercom` and `contact_supervisor` tools does. Each gives the text of its result.

import { plural } from "atomic-agent/internal";
import { UserError } from "atomic-agent/plugin";
import type { Inbox } from "./inbox.ts";
import type { Member } from "./member.ts";
import type { IntercomInput, SupervisorInput } from "./parameters.ts";
import { checkSize, findContact, type Letter, listOf, reachableContacts, send } from "./send.ts";
import type { Peer } from "./transport/protocol.ts";
import { describePeer, nameOf, quoted, withAttachments } from "./wording.ts";

type Action = (member: Member, input: IntercomInput, signal: AbortSignal) => string | Promise<string>;

export const ACTIONS: Record<IntercomInput["action"], Action> = {
  status: statusOf,
  send: write,
  ask: write,
  reply,

  async list(member) {
    const contacts = await reachableContacts(member);
    const peers = contacts.length > 0 ? `Peers:\n${listOf(contacts)}` : "No other session is in your groups.";
    return `${statusOf(member)}\n${peers}`;
  },

  async groups(member) {
    const names = (await member.exchange.contacts()).flatMap(({ peer }) => peer.groups);
    const rows = [...Map.groupBy(names, (name) => name)].map(
      ([name, { length }]) => `- ${name}: ${plural(length, "session")}${member.groups.has(name) ? ", joined" : ""}`,
    );
    return rows.sort().join("\n");
  },

  pending({ inbox }) {
    const rows = inbox.questions.map(({ id, from, text }) => `${id} from ${nameOf(from)}:\n${quoted(text)}`);
    return rows.join("\n") || "No question is waiting for your answer.";
  },

  join(member, input) {
    member.groups.add(required(input, "group").trim());
    return statusOf(member);
  },

  leave(member, { group }) {
    if (!group) member.groups.clear();
    else if (!member.groups.delete(group.trim())) throw new UserError(`You are not in ${group}.\n${statusOf(member)}`);
    if (member.groups.size === 0) member.groups.add(member.homeGroup);
    return statusOf(member);
  },
};

export function contactSupervisor(member: Member, input: SupervisorInput, signal: AbortSignal): Promise<string> {
  const { parent, exchange } = member;
  if (!parent) throw new UserError("Your supervisor has gone. Go on by your own judgement, and say so.");
  const letter = { text: input.message, expectsAnswer: input.reason === "need_decision" };
  return send(member, exchange.localContact(parent.describe()), letter, signal);
}

function statusOf(member: Member): string {
  const { problem } = member.exchange;
  return [
    `You: ${describePeer(member.describe())}`,
    `Groups: ${[...member.groups].join(", ")}`,
    ...(problem ? [`You can send, but other processes cannot reach you: ${problem}.`] : []),
  ].join("\n");
}

async function write(member: Member, input: IntercomInput, signal: AbortSignal): Promise<string> {
  const letter = { ...letterOf(input), expectsAnswer: input.action === "ask" };
  if (!letter.expectsAnswer && member.inbox.questions.some(({ id }) => id === input.replyTo)) {
    return reply(member, input, signal);
  }
  const contact = await findContact(member, required(input, "to"));
  await confirm(member, contact.peer, letter, signal);
  return send(member, contact, letter, signal);
}

async function reply(member: Member, input: IntercomInput, signal: AbortSignal): Promise<string> {
  const { id, from } = repliedTo(member, input);
  const letter = { ...letterOf(input), replyTo: id };
  checkSize(letter);
  await confirm(member, from, letter, signal);
  if (!member.inbox.answer(id, { status: "answered", text: letter.text, attachments: letter.attachments ?? [] })) {
    return send(member, await findContact(member, from.id), letter, signal);
  }
  member.pi.appendEntry("intercom_sent", { replyTo: id, to: from.id, name: from.name, text: letter.text });
  return `Answered ${nameOf(from)}.`;
}

function repliedTo({ inbox }: Member, { replyTo, to }: IntercomInput): { id: string; from: Peer } {
  const known = [...inbox.questions, ...inbox.recent];
  const found = replyTo ? known.find(({ id }) => id === replyTo) : impliedMessage(inbox, to);
  if (found) return found;
  const open = inbox.questions.map(({ id, from }) => `${id} from ${nameOf(from)}`).join(", ");
  const problem = replyTo ? `There is no message ${replyTo}.` : "It is not clear what you are replying to.";
  throw new UserError(`${problem} ${open ? `Set replyTo to one of: ${open}.` : "No question is open; use send."}`);
}

/** The message that began this run, else the only open question. An open question comes before a message that is none. */
function impliedMessage(inbox: Inbox, to: string | undefined): { id: string; from: Peer } | undefined {
  const isFromRecipient = ({ from }: { from: Peer }): boolean =>
    !to || from.name?.toLowerCase() === to.toLowerCase() || from.id.includes(to);
  const beganRun = ({ id }: { id: string }): boolean => id === inbox.runOpener;
  const questions = inbox.questions.filter(isFromRecipient);
  if (questions.length === 0) return inbox.recent.filter(isFromRecipient).find(beganRun);
  return questions.length === 1 ? questions[0] : questions.find(beganRun);
}

async function confirm(member: Member, peer: Peer, letter: Letter, signal: AbortSignal): Promise<void> {
  if (!member.config.confirmSend || member.isFamily(peer)) return;
  const { ui, hasUI } = member.ctx;
  if (!hasUI) throw new UserError("Not sent: confirmSend is set in intercom/config.json, and there is no user to ask.");
  const text = withAttachments(letter.text, letter.attachments ?? []);
  if (!(await ui.confirm(`Send to ${nameOf(peer)}?`, text, { signal }))) throw new UserError("The user declined.");
}

function letterOf(input: IntercomInput): Letter {
  const { attachments, delivery, replyTo } = input;
  return { text: required(input, "message"), attachments, delivery, replyTo };
}

function required(input: IntercomInput, field: "to" | "message" | "group"): string {
  const value = input[field];
  if (!value?.trim()) throw new UserError(`intercom ${input.action} needs "${field}".`);
  return value;
}
