// Gets the errors of the open documents, in whichever of three ways the server offers.

import { sleep } from "atomic-agent/internal";
import type { Diagnostic, FullDocumentDiagnosticReport } from "vscode-languageserver-protocol";
import type { Client } from "./client.ts";
import { documentAt, linesOf } from "./project.ts";

const PUBLISH_TIMEOUT_MS = 20_000;
/** Some servers publish in waves: the syntax, then the types. */
const QUIET_MS = 150;
const TSSERVER = "typescript.tsserverRequest";

export interface Problem {
  path: string;
  /** From 1. */
  line: number;
  code: unknown;
  message: string;
  /** The text of its line. */
  source: string;
}

type Found = Pick<Problem, "line" | "code" | "message">;
type TsserverDiagnostic = { start: { line: number }; text: string; code: number; category: string };

/** A file that the server says nothing of is left out. */
export async function problemsOf(client: Client): Promise<Map<string, Problem[]>> {
  await published(client);
  const entries = [...client.documents].map(async ([path, { text }]): Promise<[string, Problem[]][]> => {
    const found = await errorsIn(client, path);
    const lines = linesOf(text);
    return found ? [[path, found.map((each) => ({ ...each, path, source: lines[each.line - 1]?.trim() ?? "" }))]] : [];
  });
  return new Map((await Promise.all(entries)).flat());
}

/** TypeScript checks a file that no tsconfig.json includes with options that it guesses. */
export async function isConfigured(client: Client, path: string): Promise<boolean> {
  if (wrapsTsserver(client)) {
    const project = await askTsserver<{ configFileName: string }>(client, "projectInfo", path);
    return project?.configFileName.endsWith(".json") ?? false;
  }
  const provider = client.capabilities?.diagnosticProvider;
  if (provider?.identifier !== "typescript") return true;
  const asked = client.request<{ configFilePath: string }>("custom/projectInfo", { textDocument: documentAt(path) });
  return (await asked.catch(() => undefined))?.configFilePath !== "";
}

async function errorsIn(client: Client, path: string): Promise<Found[] | undefined> {
  if (wrapsTsserver(client)) {
    const checks = ["syntacticDiagnosticsSync", "semanticDiagnosticsSync"];
    const answers = await Promise.all(checks.map((check) => askTsserver<TsserverDiagnostic[]>(client, check, path)));
    const errors = answers.flatMap((each) => each ?? []).filter(({ category }) => category === "error");
    return errors.map(({ start, text, code }) => ({ line: start.line, message: text, code }));
  }
  if (!client.capabilities?.diagnosticProvider) return errorsAmong(client.documents.get(path)?.published?.diagnostics);
  const params = { textDocument: documentAt(path) };
  return errorsAmong((await client.request<FullDocumentDiagnosticReport>("textDocument/diagnostic", params)).items);
}

function errorsAmong(diagnostics: Diagnostic[] | undefined): Found[] | undefined {
  return diagnostics
    ?.filter(({ severity = 1 }) => severity === 1)
    .map(({ range, code, message }) => ({ line: range.start.line + 1, code, message: String(message) }));
}

/** Waits for a server that cannot be asked. One may still announce that it can. */
async function published(client: Client): Promise<void> {
  const canBeAsked = (): boolean => wrapsTsserver(client) || client.capabilities?.diagnosticProvider !== undefined;
  const isDone = (): boolean =>
    client.documents.values().every(({ published }) => published) && Date.now() - client.publishedAt > QUIET_MS;
  if (!canBeAsked()) client.republish();
  const deadline = Date.now() + PUBLISH_TIMEOUT_MS;
  while (!canBeAsked() && !isDone() && Date.now() < deadline) {
    if (client.failure) throw new Error(client.failure);
    await sleep(10);
  }
}

/** What typescript-language-server publishes has no version, so the tsserver behind it is asked instead. */
function wrapsTsserver({ capabilities }: Client): boolean {
  return capabilities?.executeCommandProvider?.commands.includes(TSSERVER) ?? false;
}

async function askTsserver<Body>(client: Client, command: string, path: string): Promise<Body | undefined> {
  const params = { command: TSSERVER, arguments: [command, { file: documentAt(path).uri }] };
  return (await client.request<{ body?: Body } | null>("workspace/executeCommand", params))?.body;
}
