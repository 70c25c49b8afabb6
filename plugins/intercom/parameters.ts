import * as z from "zod";

export const attachmentSchema = z.object({
  type: z.enum(["file", "snippet", "context"]),
  name: z.string(),
  content: z.string(),
  language: z.string().optional(),
});

export const deliverySchema = z.enum(["steer", "followUp", "interrupt"]);

export const intercomParameters = z.object({
  action: z.enum(["list", "status", "groups", "send", "ask", "reply", "pending", "join", "leave"]),
  to: z.string().optional(),
  message: z.string().optional(),
  replyTo: z.string().optional(),
  group: z.string().optional(),
  delivery: deliverySchema.optional(),
  attachments: z.array(attachmentSchema).optional(),
});
export type IntercomInput = z.infer<typeof intercomParameters>;

export const supervisorParameters = z.object({
  reason: z.enum(["need_decision", "progress_update"]),
  message: z.string(),
});
export type SupervisorInput = z.infer<typeof supervisorParameters>;
