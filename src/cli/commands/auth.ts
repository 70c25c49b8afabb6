// `atomic auth`: lets a script ask whether a provider is ready, or borrow its credential. No model is called.

import { parseArgs } from "node:util";
import { parseDuration } from "../../platform/duration.ts";
import { messageOf, UserError } from "../../platform/errors.ts";
import { type Access, type AccessOptions, describeMissing } from "../../providers/auth/credentials.ts";
import { tellUser } from "../process.ts";
import { servicesWithoutSession } from "../startup/session-options.ts";
import { stdout, takeStdout } from "../stdout.ts";

export const HELP = `Usage:
  atomic auth check [--provider <id>] [--model <pattern>] [--json] [--credentials] [--no-refresh]
  atomic auth print-api-key [--provider <id>] [--model <pattern>]
  atomic auth print-bearer-token [--provider <id>] [--model <pattern>] [--min-expiry 30m]

Give --provider or --model. check prints ready (exit 0), not_ready (1) or invalid (2).`;

const TARGET = { provider: { type: "string" }, model: { type: "string" } } as const;
const FLAG = { type: "boolean" } as const;
const EXIT_CODES = { ready: 0, not_ready: 1, invalid: 2 };
const USAGE_ERROR = 2;

type Finding = { provider?: string } & (
  | { status: "ready"; access: Access }
  | { status: "not_ready" | "invalid"; reason: string; explanation: string }
);

export async function run([verb, ...args]: string[]): Promise<unknown> {
  // Scripts capture stdout, so what an extension prints must not reach it.
  takeStdout();
  try {
    if (verb === "check") return await check(args);
    if (verb === "print-api-key") return await printApiKey(args);
    if (verb === "print-bearer-token") return await printBearerToken(args);
    if (verb === undefined) return stdout.print(HELP);
    throw new UserError(`There is no command "auth ${verb}".`);
  } catch (error) {
    tellUser(`${messageOf(error)}\n\n${HELP}`);
    return USAGE_ERROR;
  }
}

async function check(args: string[]): Promise<number> {
  const { values } = parseArgs({ args, options: { ...TARGET, json: FLAG, credentials: FLAG, "no-refresh": FLAG } });
  const finding = await inspect(values, { refresh: !values["no-refresh"] });
  const { status, provider } = finding;
  const credentials = values.credentials && status === "ready" ? finding.access.key : undefined;
  const detail = status === "ready" ? { authType: finding.access.authType, credentials } : { reason: finding.reason };
  stdout.print(values.json ? JSON.stringify({ status, provider, ...detail }) : (credentials ?? status));
  if (status !== "ready" && !values.json) tellUser(finding.explanation);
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
  if (minValidityMs === undefined)
    throw new UserError(`--min-expiry takes a time such as 90s, 30m or 1h, not "${wanted}".`);
  return printSecret(await inspect(values, { minValidityMs }), ({ tokens }) => {
    if (!tokens) return "This provider uses an API key. Use print-api-key.";
    return wanted && tokens.expires - Date.now() < minValidityMs
      ? `The provider did not issue a token that lasts ${wanted}. Use a shorter --min-expiry.`
      : undefined;
  });
}

function printSecret(finding: Finding, objection: (access: Access) => string | undefined): number {
  if (finding.status !== "ready") {
    tellUser(finding.explanation);
    return EXIT_CODES[finding.status];
  }
  const { key } = finding.access;
  const problem = key === undefined ? "This provider needs no key." : objection(finding.access);
  if (problem) tellUser(problem);
  else stdout.print(`${key}`);
  return problem ? EXIT_CODES.not_ready : EXIT_CODES.ready;
}

async function inspect(target: { provider?: string; model?: string }, options: AccessOptions): Promise<Finding> {
  const { provider = "", model } = target;
  if (!provider && !model) throw new UserError("Name a provider or a model.");
  try {
    const { modelRuntime: runtime } = await servicesWithoutSession({});
    const id = model ? runtime.resolve(model, provider || undefined).model.provider : provider;
    const entry = runtime.catalog.provider(id);
    const known = { provider: entry?.id ?? id, status: "not_ready" } as const;
    const notReady = (reason: string, explanation: string): Finding => ({ ...known, reason, explanation });
    if (!entry) return notReady("provider_not_found", `There is no provider "${id}".`);
    if (!runtime.credentials.isConfigured(entry)) return notReady("credentials_not_configured", describeMissing(entry));
    return await runtime.credentials.resolve(entry, options).then(
      (access): Finding => ({ status: "ready", provider: entry.id, access }),
      (error: unknown) => notReady("credential_not_available", messageOf(error)),
    );
  } catch (error) {
    return { status: "invalid", provider: target.provider, reason: "invalid_state", explanation: messageOf(error) };
  }
}
