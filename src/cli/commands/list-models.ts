import { searchModels } from "../../providers/catalog/patterns.ts";
import type { Model } from "../../providers/model.ts";
import type { ModelRuntime } from "../../providers/model-runtime.ts";
import { sanitizeLine } from "../../render/sanitize.ts";
import type { Options } from "../options.ts";
import { reportDiagnostic, tellUser } from "../process.ts";
import { loadForListing } from "../startup/session-options.ts";
import { stdout, takeStdout } from "../stdout.ts";

const HEADINGS = ["provider", "model", "context", "max-out", "thinking", "images"];
const COUNT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

/** `--list-models [search]`: the models that can be used now, local servers included. */
export async function listModels(search: string, options: Options): Promise<void> {
  takeStdout();
  const { modelRuntime: runtime } = await loadForListing(options);
  await runtime.localServers.discover();
  for (const diagnostic of runtime.diagnostics) reportDiagnostic(diagnostic);
  const available = runtime.getAvailable();
  const models = searchModels(available, search);
  if (models.length > 0) stdout.print(table([HEADINGS, ...models.map(rowOf)]));
  else tellUser(describeNone(runtime, search, available));
}

function describeNone(runtime: ModelRuntime, search: string, available: Model[]): string {
  if (available.length === 0)
    return "No models are available. Set a key such as ANTHROPIC_API_KEY, run /login in atomic, or start a local server.";
  const others = [...new Set(searchModels(runtime.getAll(), search).map(({ provider }) => provider))];
  const hint = others.length > 0 ? ` These providers have a match, but no credentials: ${others.join(", ")}.` : "";
  return `No available model matches "${search}".${hint}`;
}

function rowOf({ provider, id, contextWindow, maxTokens, reasoning, input }: Model): string[] {
  const abilities = [reasoning, input.includes("image")].map((has) => (has ? "yes" : "no"));
  return [provider, sanitizeLine(id), COUNT.format(contextWindow), COUNT.format(maxTokens), ...abilities];
}

function table(rows: string[][]): string {
  const widths = HEADINGS.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const lineOf = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  return rows.map((row) => lineOf(row).trimEnd()).join("\n");
}
