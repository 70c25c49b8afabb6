// Decides what an incoming message may do to a session, and hands it over.

import { MESSAGE_TYPE, type MessageDetails } from "./card.ts";
import { incomingText, nameOf, withAttachments } from "./format.ts";
import type { Participant } from "./participant.ts";
import type { Delivery, Envelope } from "./transport/protocol.ts";

/** From one sender. Two models that thank each other would otherwise never stop. */
const MAX_MESSAGES_PER_MINUTE = 30;
const MAX_HELD = 20;
const MINUTE_MS = 60_000;

export function receive(participant: Participant, envelope: Envelope, withdrawn: AbortSignal): Delivery {
  const { pi, ctx, inbox } = participant;
  const holdReason = reasonToHold(participant, envelope);
  const reason = reasonToRefuse(participant, envelope, Boolean(holdReason));
  if (reason) return { receipt: { status: "refused", reason } };

  const { id, from, text, expectsAnswer, delivery } = envelope;
  const answer = inbox.add(envelope, withdrawn);
  const details: MessageDetails = { id, from: nameOf(from), text: withAttachments(envelope), expectsAnswer };
  const content = incomingText(envelope, participant.config.replyHint);
  const message = { customType: MESSAGE_TYPE, content, display: true, details };
  pi.appendEntry("intercom_received", {
    messageId: id,
    from: from.id,
    name: from.name,
    text,
    held: Boolean(holdReason),
  });
  if (holdReason) {
    inbox.held.add(id);
    pi.sendMessage(message, { deliverAs: "nextTurn" });
    ctx.ui.notify(
      `Intercom: ${details.from} ${holdReason}, so this waits for your next prompt:\n${details.text}`,
      "warning",
    );
    return { receipt: { status: "held" }, answer };
  }
  const status = ctx.isIdle() ? "started" : "queued";
  pi.sendMessage(message, { triggerTurn: true, deliverAs: delivery });
  return { receipt: { status }, answer };
}

/** A session must not get done through another what it was not allowed to do itself. */
function reasonToHold(participant: Participant, { from, tools }: Envelope): string | undefined {
  if (participant.isFamily(from)) return undefined;
  if (from.project !== participant.project) return "is outside this project";
  const [lacked, ...others] = new Set(participant.tools()).difference(new Set(tools));
  return lacked && `has fewer tools than this session (no ${lacked}${others.length > 0 ? ", among others" : ""})`;
}

function reasonToRefuse(participant: Participant, envelope: Envelope, mustHold: boolean): string | undefined {
  const { ctx, inbox, asking } = participant;
  const { from, expectsAnswer } = envelope;
  if (!participant.canReach(from)) return "you share no group with it";
  if (mustHold && !ctx.hasUI) return "it has more tools or is in another project, and has no user to approve";
  if (mustHold && inbox.held.size >= MAX_HELD) return `${MAX_HELD} messages already wait for its user`;
  if (expectsAnswer && [...asking.values()].includes(from.id)) {
    return "it is waiting for your answer; reply to it first";
  }
  const lately = inbox.recent.filter((other) => other.from.id === from.id && other.at > Date.now() - MINUTE_MS);
  if (lately.length < MAX_MESSAGES_PER_MINUTE) return undefined;
  return `you have sent it ${MAX_MESSAGES_PER_MINUTE} messages in a minute, which is the limit`;
}
