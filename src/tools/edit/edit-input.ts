import * as z from "zod";

export const scriptSchema = z.object({ input: z.string() });
const replacement = z.object({ oldText: z.string(), newText: z.string(), replaceAll: z.boolean().optional() });
export const replacementsSchema = z.object({ path: z.string().min(1), edits: z.array(replacement).min(1) });
/** Every shape is understood, whichever was offered. */
export const anyShape = replacement
  .extend({ input: z.string(), path: z.string(), edits: z.array(replacement) })
  .partial();

/** A script for one file also carries `path`, which is where guards written for pi look. */
export type EditInput = (z.infer<typeof scriptSchema> & { path?: string }) | z.infer<typeof replacementsSchema>;
