import * as z from "zod";

const apiKeySchema = z.looseObject({
  type: z.literal("api_key"),
  key: z.string().optional(),
  /** Variables for this provider alone. They outrank the process's. */
  env: z.record(z.string(), z.string()).optional(),
});

const oauthSchema = z.looseObject({
  type: z.literal("oauth"),
  access: z.string(),
  refresh: z.string(),
  /** Unix milliseconds. */
  expires: z.number(),
});

/** One entry of auth.json. */
export const credentialSchema = z.discriminatedUnion("type", [apiKeySchema, oauthSchema]);

export type OAuthCredential = z.infer<typeof oauthSchema>;
export type Credential = z.infer<typeof credentialSchema>;
