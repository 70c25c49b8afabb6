// One server's entry in mcp.json. Variables and commands in it are resolved only on connecting.

import { describeIssues } from "atomic-agent/internal";
import { type JsonObject, UserError } from "atomic-agent/plugin";
import * as z from "zod";

export const EXPOSURES = ["direct", "deferred", "codemode", "hidden"] as const;
export type Exposure = (typeof EXPOSURES)[number];

const DEFAULT_TIMEOUT_SECONDS = 60;
/** Some agents give `timeout` in milliseconds. Beyond a day, it can only be that. */
const MAX_TIMEOUT_SECONDS = 86_400;

const exposure = z
  .string()
  .transform((value) => value.toLowerCase().replace("codemode-deferred", "codemode"))
  .pipe(z.enum(EXPOSURES));
const scalar = z.union([z.string(), z.number(), z.boolean()], { error: "expected a string" }).transform(String);
const values = z.record(z.string(), scalar).default({});
const text = z.string().optional();

const patchSchema = z
  .object({ enabled: z.boolean(), exposure, toolExposure: z.record(z.string(), exposure) })
  .partial();
export type ServerPatch = z.infer<typeof patchSchema>;

const commonSchema = z.object({
  enabled: z.boolean().default(true),
  exposure: exposure.default("codemode"),
  toolExposure: z.record(z.string(), exposure).default({}),
  description: text,
  timeout: z
    .number()
    .positive()
    .transform((seconds) => (seconds > MAX_TIMEOUT_SECONDS ? Math.min(seconds / 1000, MAX_TIMEOUT_SECONDS) : seconds))
    .default(DEFAULT_TIMEOUT_SECONDS),
});

const oauthSchema = z.object({
  grantType: z.enum(["authorization_code", "client_credentials", "cross_app_access"]).default("authorization_code"),
  clientId: text,
  clientSecret: text,
  clientName: text,
  clientMetadataUrl: z.url({ protocol: /^https$/ }).optional(),
  scope: text,
  callbackPort: z.int().min(1).max(65_535).optional(),
  callbackUrl: z.url({ protocol: /^http$/, hostname: /^(localhost|127\.0\.0\.1|\[::1\])$/ }).optional(),
  issuer: text,
  privateKey: text,
  algorithm: z.string().default("RS256"),
  identity: z.object({ tokenEndpoint: z.url(), clientId: z.string(), idToken: z.string() }).optional(),
});
export type OAuthConfig = z.infer<typeof oauthSchema>;

const stdioSchema = commonSchema.extend({
  type: z.literal("stdio").default("stdio"),
  command: z.string().min(1),
  args: z.array(scalar).default([]),
  env: values,
  cwd: text,
});
export type StdioConfig = z.infer<typeof stdioSchema>;

const httpSchema = commonSchema.extend({
  type: z.enum(["http", "sse"]).default("http"),
  url: z.string().regex(/^(https?:\/\/|\$|\{env:)/i, "must begin with http:// or https://"),
  headers: values,
  oauth: z.preprocess((value) => (typeof value === "boolean" ? {} : value), oauthSchema).prefault({}),
});
export type HttpConfig = z.infer<typeof httpSchema>;

export type ServerConfig = StdioConfig | HttpConfig;

/** Keys about another agent's permission prompts, which nobody expects to work here. */
const FOREIGN_KEYS = new Set(["alwaysAllow", "autoApprove", "trust", "name", "$schema"]);

export function checkName(name: string): void {
  if (!name.trim() || /\p{Cc}/u.test(name)) throw new UserError("a name cannot be blank or hold a control character");
}

/** Undefined unless the entry only changes how a server that is defined elsewhere is offered. */
export function parsePatch(entry: JsonObject): ServerPatch | undefined {
  const keys = Object.keys(entry);
  return keys.length > 0 && keys.every((key) => key in patchSchema.shape) ? parse(patchSchema, entry) : undefined;
}

/** `ignored` are the keys that have no effect here. */
export function parseEntry(entry: JsonObject): { config: ServerConfig; ignored: string[] } {
  if (!("command" in entry || "url" in entry)) throw new UserError('it needs a "command" or a "url"');
  const isStdio = entry.type === undefined ? "command" in entry : entry.type === "stdio";
  const schema = isStdio ? stdioSchema : httpSchema;
  const oauthKeys = isStdio ? [] : Object.keys(entry.oauth ?? {});
  const ignored = [
    ...Object.keys(entry).filter((key) => !(key in schema.shape || FOREIGN_KEYS.has(key))),
    ...oauthKeys.filter((key) => !(key in oauthSchema.shape)).map((key) => `oauth.${key}`),
  ];
  return { config: parse<ServerConfig>(schema, entry), ignored };
}

function parse<T>(schema: z.ZodType<T>, entry: JsonObject): T {
  const { data, error } = schema.safeParse(entry);
  if (error) throw new UserError(describeIssues(error));
  return data;
}
