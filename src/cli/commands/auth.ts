// `atomic auth`: lets a script ask whether a provider is ready, or borrow its credential. No model is called.

import { parseArgs } from "node:util";
import { parseDuration } from "../../platform/duration.ts";
import { messageOf, UserError } from "../../platform/errors.ts";
import { type Access, type AccessOptions, describeMissing } from "../../providers/auth/credentials.ts";
import type { ModelRuntime } from "../../providers/model-runtime.ts";
import { takeStdout } from "../modes/output.ts";
import { servicesWithoutSession } from "../startup/session-options.ts";

const USAGE = `Usage:
  atomic auth check [--provider <id>] [--model <pattern>] [--json] [--credentials] [--no-refresh]
  atomic auth print-api-key [--provider <id>] [--model <pattern>]
  atomic auth print-bearer-token [--provider <id>] [--model <pattern>] [--min-expiry 30m]

Give --provider or --model. check prints ready (exit 0), not_ready (1) or invalid (2).`;

const TARGET = { provider: { type: "string" }, model: { type: "string" } } as const;
const FLAG = { type: "boolean" } as const;
const EXIT_CODES = { ready: 0, not_ready: 1, invalid: 2 };
const USAGE_ERROR = 2;

interface Target {
  provider?: string;
  model?: string;
}

type Finding = { provider?: string } & (
  | { status: "ready"; access: Access }
  | { status: "not_ready" | "invalid"; reason: string; explanation: string }
);

/** What a command prints, and its exit code. */
interface Report {
  code: number;
  stdout?: string;
  stderr?: string;
}

export async function run(words: string[]): Promise<number> {
  // Scripts capture stdout, so what an extension prints must not reach it.
  const output = takeStdout();
  const { code, stdout, stderr } = await runCommand(words).catch(
    (error: unknown): Report => ({ code: USAGE_ERROR, stderr: `${messageOf(error)}\n\n${USAGE}` }),
  );
  if (stdout !== undefined) output.write(`${stdout}\n`);
  if (stderr !== undefined) process.stderr.write(`${stderr}\n`);
  await output.flush();
  return code;
}

async function runCommand(words: string[]): Promise<Report> {
  const [command, ...args] = words;
  if (command === undefined || words.includes("--help") || words.includes("-h")) return { code: 0, stdout: USAGE };
  if (command === "check") return check(args);
  if (command === "print-api-key") return printApiKey(args);
  if (command === "print-bearer-token") return printBearerToken(args);
  throw new UserError(`There is no command "auth ${command}".`);
}

async function check(args: string[]): Promise<Report> {
  const { values } = parseArgs({ args, options: { ...TARGET, json: FLAG, credentials: FLAG, "no-refresh": FLAG } });
  const finding = await inspect(values, { refresh: !values["no-refresh"] });
  const { status, provider } = finding;
  const credentials = values.credentials && status === "ready" ? finding.access.key : undefined;
  const detail = status === "ready" ? { authType: finding.access.authType, credentials } : { reason: finding.reason };
  const code = EXIT_CODES[status];
  if (values.json) return { code, stdout: JSON.stringify({ status, provider, ...detail }) };
  return { code, stdout: credentials ?? status, stderr: status === "ready" ? undefined : finding.explanation };
}

async function printApiKey(args: string[]): Promise<Report> {
  const { values } = parseArgs({ args, options: TARGET });
  return reportSecret(await inspect(values, { refresh: false }), ({ authType }) =>
    authType === "oauth" ? "This provider uses a login. Use print-bearer-token." : undefined,
  );
}

async function printBearerToken(args: string[]): Promise<Report> {
  const { values } = parseArgs({ args, options: { ...TARGET, "min-expiry": { type: "string" } } });
  const wanted = values["min-expiry"];
  const minValidityMs = parseDuration(wanted ?? "30m");
  if (minValidityMs === undefined)
    throw new UserError(`--min-expiry takes a time such as 90s, 30m or 1h, not "${wanted}".`);
  return reportSecret(await inspect(values, { minValidityMs }), ({ tokens }) => {
    if (!tokens) return "This provider uses an API key. Use print-api-key.";
    return wanted && tokens.expires - Date.now() < minValidityMs
      ? `The provider did not issue a token that lasts ${wanted}. Use a shorter --min-expiry.`
      : undefined;
  });
}

function reportSecret(finding: Finding, objection: (access: Access) => string | undefined): Report {
  if (finding.status !== "ready") return { code: EXIT_CODES[finding.status], stderr: finding.explanation };
  const { key } = finding.access;
  const problem = key === undefined ? "This provider needs no key." : objection(finding.access);
  return problem ? { code: EXIT_CODES.not_ready, stderr: problem } : { code: 0, stdout: key };
}

async function inspect(target: Target, options: AccessOptions): Promise<Finding> {
  if (!target.provider && !target.model) throw new UserError("Name a provider or a model.");
  try {
    const { modelRuntime } = await servicesWithoutSession({});
    return await inspectWith(modelRuntime, target, options);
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
