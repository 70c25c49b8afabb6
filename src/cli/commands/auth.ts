// `atomic auth`: lets a script ask whether a provider is ready, or borrow its credential. No model is called.

import { parseArgs } from "node:util";
import { messageOf, UserError } from "../../platform/errors.ts";
import type { Access, AccessOptions } from "../../providers/auth/credentials.ts";
import { describeMissing } from "../../providers/auth/credentials.ts";
import { ModelRuntime } from "../../providers/model-runtime.ts";

const USAGE = `Usage:
  atomic auth check [--provider <id>] [--model <pattern>] [--json] [--credentials] [--no-refresh]
  atomic auth print-api-key [--provider <id>] [--model <pattern>]
  atomic auth print-bearer-token [--provider <id>] [--model <pattern>] [--min-expiry 30m]

Give --provider or --model. check prints ready (exit 0), not_ready (1) or invalid (2).
`;

const TARGET = { provider: { type: "string" }, model: { type: "string" } } as const;
const FLAG = { type: "boolean" } as const;
const EXIT_CODES = { ready: 0, not_ready: 1, invalid: 2 };
const USAGE_ERROR = 2;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1_000, m: 60_000, h: 3_600_000 };

interface Target {
  provider?: string;
  model?: string;
}

type Finding = { provider?: string } & (
  | { status: "ready"; access: Access }
  | { status: "not_ready" | "invalid"; reason: string; explanation: string }
);

export async function run([command, ...args]: string[]): Promise<number> {
  if (command === undefined || [command, ...args].some((word) => word === "--help" || word === "-h")) {
    process.stdout.write(USAGE);
    return 0;
  }
  try {
    if (command === "check") return await check(args);
    if (command === "print-api-key") return await printApiKey(args);
    if (command === "print-bearer-token") return await printBearerToken(args);
    throw new UserError(`There is no command "auth ${command}".`);
  } catch (error) {
    process.stderr.write(`${messageOf(error)}\n\n${USAGE}`);
    return USAGE_ERROR;
  }
}

async function check(args: string[]): Promise<number> {
  const { values } = parseArgs({ args, options: { ...TARGET, json: FLAG, credentials: FLAG, "no-refresh": FLAG } });
  const finding = await inspect(values, { refresh: !values["no-refresh"] });
  const { status, provider } = finding;
  const credentials = values.credentials && status === "ready" ? finding.access.key : undefined;
  const detail = status === "ready" ? { authType: finding.access.authType, credentials } : { reason: finding.reason };
  process.stdout.write(`${values.json ? JSON.stringify({ status, provider, ...detail }) : (credentials ?? status)}\n`);
  if (status !== "ready" && !values.json) process.stderr.write(`${finding.explanation}\n`);
  return EXIT_CODES[status];
}

async function printApiKey(args: string[]): Promise<number> {
  const { values } = parseArgs({ args, options: TARGET });
  return printSecret(await inspect(values, { refresh: false }), ({ authType }) =>
    authType === "oauth" ? "This provider uses a login. Use print-bearer-token." : undefined,
  );
}

async function printBearerToken(args: string[]): Promise<number> {
  const { values } = parseArgs({ args, options: { ...TARGET, "min-expiry": { type: "string" } } });
  const wanted = values["min-expiry"];
  const minValidityMs = parseDuration(wanted ?? "30m");
  return printSecret(await inspect(values, { minValidityMs }), ({ tokens }) => {
    if (!tokens) return "This provider uses an API key. Use print-api-key.";
    return wanted && tokens.expires - Date.now() < minValidityMs
      ? `No token that lasts ${wanted} could be had. Ask for less.`
      : undefined;
  });
}

function printSecret(finding: Finding, objection: (access: Access) => string | undefined): number {
  const key = finding.status === "ready" ? finding.access.key : undefined;
  const problem = finding.status === "ready" ? objection(finding.access) : finding.explanation;
  if (key !== undefined && problem === undefined) {
    process.stdout.write(`${key}\n`);
    return 0;
  }
  process.stderr.write(`${problem ?? "This provider is used without a key."}\n`);
  return EXIT_CODES[finding.status] || 1;
}

async function inspect(target: Target, options: AccessOptions): Promise<Finding> {
  if (!target.provider && !target.model) throw new UserError("Name a provider or a model.");
  try {
    return await inspectWith(await ModelRuntime.create(), target, options);
  } catch (error) {
    return { status: "invalid", provider: target.provider, reason: "invalid_state", explanation: messageOf(error) };
  }
}

async function inspectWith(
  runtime: ModelRuntime,
  { provider = "", model }: Target,
  options: AccessOptions,
): Promise<Finding> {
  const id = model ? runtime.resolve(model, provider || undefined).model.provider : provider;
  const entry = runtime.catalog.provider(id);
  const notReady = (reason: string, explanation: string): Finding => ({
    status: "not_ready",
    provider: entry?.id ?? id,
    reason,
    explanation,
  });
  if (!entry) return notReady("provider_not_found", `There is no provider "${id}".`);
  if (!runtime.credentials.isConfigured(entry)) return notReady("credentials_not_configured", describeMissing(entry));
  try {
    return { status: "ready", provider: entry.id, access: await runtime.credentials.resolve(entry, options) };
  } catch (error) {
    return notReady("credential_not_available", messageOf(error));
  }
}

function parseDuration(text: string): number {
  const [, count, unit = ""] = /^(\d+(?:\.\d+)?)(ms|s|m|h)$/.exec(text) ?? [];
  const unitMs = UNIT_MS[unit];
  if (unitMs === undefined) throw new UserError(`--min-expiry takes a time such as 90s, 30m or 1h, not "${text}".`);
  return Number(count) * unitMs;
}
