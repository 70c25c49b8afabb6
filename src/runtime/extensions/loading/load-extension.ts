import { join } from "node:path";
import * as z from "zod";
import { settleWithin } from "../../../platform/concurrency.ts";
import { envSetting } from "../../../platform/environment.ts";
import { UserError } from "../../../platform/errors.ts";
import { describeIssues } from "../../../platform/json-file.ts";
import { canonicalPath } from "../../../platform/paths.ts";
import { type Contributions, SUBCOMMAND_NAME, type Subcommand } from "../api/contributions.ts";
import type { ExtensionFactory } from "../api/extension-api.ts";
import type { HostOptions } from "../bindings.ts";
import type { ExtensionModule, ExtensionSource } from "../source.ts";
import { notePiInstall } from "./pi-installs.ts";
import { importUserModule, libraryOf } from "./user-modules.ts";

const DEFAULT_LOAD_LIMIT_SECONDS = 20;

/** Imports an extension without running its factory. */
export async function importExtension(
  source: ExtensionSource,
  all: readonly ExtensionSource[],
  { agentDir, settings, provideModules }: Pick<HostOptions, "agentDir" | "settings" | "provideModules">,
): Promise<ExtensionModule> {
  if (source.kind !== "file") return source.module;
  const isProvided = await provideModules(agentDir);
  notePiInstall(source.sourceInfo, settings.layers);
  const entry = canonicalPath(source.sourceInfo.path);
  const bundled = mayBundle(entry, all)
    ? await (await import("./bundle-cache.ts")).importBundled(entry, join(agentDir, "cache", "extensions"), isProvided)
    : undefined;
  const { default: factory, contributes } = bundled ?? (await withinLimit(importUserModule(entry)));
  if (!isFunction<ExtensionFactory>(factory)) {
    throw new UserError("Its default export must be a function. Write: export default function (pi) { ... }");
  }
  return { default: factory, contributes: contributes === undefined ? undefined : parseContributions(contributes) };
}

/** A bundle has its own copy of each module. JavaScript files, and one package's extensions, may count on sharing theirs. */
function mayBundle(entry: string, all: readonly ExtensionSource[]): boolean {
  const library = libraryOf(entry);
  if (library === undefined || !entry.endsWith(".ts")) return false;
  return all.filter(({ sourceInfo }) => libraryOf(canonicalPath(sourceInfo.path)) === library).length === 1;
}

function parseContributions(exported: unknown): Contributions {
  const subcommand = z.object({
    usage: z.string().optional(),
    summary: z.string(),
    verbs: z.array(z.string()).optional(),
    run: z.custom<Subcommand["run"]>(isFunction, "expected a function"),
  });
  const name = z.string().regex(SUBCOMMAND_NAME);
  const list = z.array(z.string());
  const schema = z.object({ projectFiles: list, resources: list, subcommands: z.record(name, subcommand) }).partial();
  const parsed = schema.safeParse(exported);
  if (parsed.success) return parsed.data;
  throw new UserError(`Its "contributes" export is wrong: ${describeIssues(parsed.error)}.`);
}

function isFunction<Type>(value: unknown): value is Type {
  return typeof value === "function";
}

export async function withinLimit<Result>(work: Result): Promise<Awaited<Result>> {
  const seconds = Number(envSetting("EXTENSION_LOAD_TIMEOUT")) || DEFAULT_LOAD_LIMIT_SECONDS;
  const outcome = Promise.resolve(work);
  await settleWithin([outcome], seconds * 1_000);
  if (Bun.peek.status(outcome) !== "pending") return outcome;
  const remedy = "Start long work in session_start, or raise ATOMIC_EXTENSION_LOAD_TIMEOUT.";
  throw new UserError(`It did not finish within ${seconds} s. ${remedy}`);
}
