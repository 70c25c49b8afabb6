import * as z from "zod";

export const parameters = z.object({
  action: z.enum(["list", "output", "wait", "input", "stop"]),
  id: z.coerce.string().optional(),
  pattern: z.string().optional(),
  timeout: z.number().positive().max(3_600).optional(),
  text: z.string().optional(),
});

export type JobInput = z.infer<typeof parameters>;
