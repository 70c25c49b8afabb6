// A connection carries one request. `peers` gets a list; `deliver` gets a receipt and, for a question, later an answer.

import * as z from "zod";
import { attachmentSchema, deliverySchema } from "../parameters.ts";

const peerSchema = z.object({
  id: z.string(),
  name: z.string().optional(),
  cwd: z.string(),
  project: z.string(),
  model: z.string().optional(),
  state: z.string(),
  groups: z.array(z.string()),
  /** The session that it works for. */
  parentId: z.string().optional(),
});
export type Peer = z.infer<typeof peerSchema>;

const envelopeSchema = z.object({
  id: z.string().regex(/^[\da-f]{8}$/),
  from: peerSchema,
  /** What the sender can do for itself. */
  tools: z.array(z.string()),
  to: z.string(),
  text: z.string(),
  attachments: z.array(attachmentSchema),
  delivery: deliverySchema,
  expectsAnswer: z.boolean(),
  replyTo: z.string().optional(),
});
export type Envelope = z.infer<typeof envelopeSchema>;

export const requestSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("peers") }),
  z.object({ type: z.literal("deliver"), envelope: envelopeSchema }),
]);
export type Request = z.infer<typeof requestSchema>;

export const peersSchema = z.object({ peers: z.array(peerSchema) });

export const receiptSchema = z.discriminatedUnion("status", [
  /** `held` waits for the recipient's user. */
  z.object({ status: z.enum(["started", "queued", "held"]) }),
  z.object({ status: z.literal("refused"), reason: z.string() }),
]);
export type Receipt = z.infer<typeof receiptSchema>;

export const peerReplySchema = z.discriminatedUnion("status", [
  z.object({ status: z.literal("answered"), text: z.string(), attachments: z.array(attachmentSchema) }),
  z.object({ status: z.literal("unanswered"), reason: z.string() }),
]);
export type PeerReply = z.infer<typeof peerReplySchema>;

export interface Delivery {
  receipt: Receipt;
  /** Present if a question was taken. It never rejects. */
  answer?: Promise<PeerReply>;
}
