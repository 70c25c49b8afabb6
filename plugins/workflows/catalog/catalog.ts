import { existsSync } from "node:fs";
import { join, parse } from "node:path";
import { describeLoadFailure } from "atomic-agent/internal";
import { CONFIG_DIR_NAME, type ExtensionAPI, readTextFile, type SourceInfo, UserError } from "atomic-agent/plugin";
import type { Workflow } from "../authoring.ts";
import * as builtins from "../builtin/index.ts";
import { type Budget, FORMAT_VERSION, type Launch, type Values } from "../engine/records.ts";
import { type Config, readConfig } from "./config.ts";
import { isWorkflow, normalizeName, parseWorkflow, unsupportedKeys } from "./definition.ts";
import { checkInputs } from "./fields.ts";

const SCOPES: readonly Launch["scope"][] = ["project", "user", "package"];

export interface CatalogEntry extends Pick<Launch, "name" | "scope" | "source" | "sourceHash"> {
  definition: Workflow;
}

interface Source {
  path: string;
  scope: Launch["scope"];
  /** What the configuration calls its default export. */
  name?: string;
}

/** The hash that each file had when it was last imported. A file is evaluated again only when that changes. */
export type ImportedFiles = Map<string, string>;

/** The workflows that can be run from one directory. */
export class Catalog {
  /** Why files were left out. */
  readonly problems: string[] = [];
  private readonly listed = new Map<string, CatalogEntry>();
  /** A broken file keeps its name, so that no weaker workflow runs in its place. */
  private readonly broken = new Map<string, string>();

  private constructor(
    private readonly cwd: string,
    readonly config: Config,
  ) {}

  /** A broken file is noted in `problems`, and the rest load. */
  static async load(pi: ExtensionAPI, imported: ImportedFiles = new Map()): Promise<Catalog> {
    const catalog = new Catalog(pi.cwd, readConfig(pi));
    for (const source of sourcesOf(pi, catalog.config)) {
      try {
        await catalog.read(pi, source, imported);
      } catch (error) {
        const message = `The workflow file ${source.path} is skipped: ${describeLoadFailure(error, source.path)}`;
        catalog.problems.push(message);
        const name = normalizeName(source.name ?? parse(source.path).name);
        if (!catalog.listed.has(name)) catalog.broken.set(name, message);
      }
    }
    if (!pi.isProjectTrusted() && existsSync(join(pi.cwd, CONFIG_DIR_NAME, "workflows"))) {
      catalog.problems.push(
        "This project's own workflows are not loaded, since it is not trusted. Use /trust, or --approve.",
      );
    }
    for (const builtin of Object.values(builtins)) {
      catalog.add(parseWorkflow(builtin, "A built-in"), builtin.name ?? "", { scope: "builtin" });
    }
    return catalog;
  }

  get workflows(): CatalogEntry[] {
    return [...this.listed.values()];
  }

  /** All that is amiss, for a listing. A run is warned only of its own definition. */
  get remarks(): string[] {
    return [...this.problems, ...this.workflows.flatMap(remarksOn)];
  }

  get(name: string): CatalogEntry {
    const wanted = normalizeName(name);
    const broken = this.broken.get(wanted);
    const listed = this.listed.get(wanted);
    if (broken) throw new UserError(broken);
    if (listed) return listed;
    const missing = `There is no workflow "${name}". There are: ${[...this.listed.keys()].join(", ")}.`;
    throw new UserError([missing, ...this.problems].join("\n"));
  }

  /** Checks the inputs, and gives what is stored to start a run. */
  launchOf(workflowName: string, given: Values, options: { budget?: Budget; model?: string } = {}): Launch {
    const { definition, ...origin } = this.get(workflowName);
    return { version: FORMAT_VERSION, ...origin, ...options, inputs: checkInputs(definition, given), cwd: this.cwd };
  }

  /** The code for a stored run. It is found by name, since the file may be elsewhere on another machine. */
  definitionFor(launch: Launch, warn: (message: string) => void): Workflow {
    const { name, scope, source, sourceHash } = launch;
    if (scope === "project" && this.listed.get(name)?.scope !== scope && !this.broken.has(name)) {
      throw new UserError(
        `${source} is not loaded. Check that it is there, and that the project is trusted (--approve).`,
      );
    }
    const listed = this.get(name);
    if (listed.scope !== scope) {
      throw new UserError(
        `The run began with the ${scope} workflow "${name}", but that name now means ${listed.source ?? "a built-in"}.`,
      );
    }
    if (listed.sourceHash !== sourceHash) {
      warn(`${listed.source} has changed since the run began. Finished steps are not rerun.`);
    }
    for (const remark of remarksOn(listed)) warn(remark);
    return listed.definition;
  }

  /** One with no name of its own is called after its file, if it is the default or only export, and else after its export. */
  private async read(pi: ExtensionAPI, { path, scope, name: alias }: Source, imported: ImportedFiles): Promise<void> {
    const text = readTextFile(path);
    if (text === undefined) throw new UserError("It does not exist.");
    const sourceHash = Bun.hash(text).toString(16);
    const exports = await pi.importModule(path, { fresh: imported.get(path) !== sourceHash });
    imported.set(path, sourceHash);

    const named = Object.entries(exports).filter(([, value]) => value !== exports.default && isWorkflow(value));
    const hasDefault = isWorkflow(exports.default) || (named.length === 0 && exports.default !== undefined);
    const candidates = hasDefault ? [["default", exports.default] as const, ...named] : named;
    const found = candidates.map(([key, value]) => [key, parseWorkflow(value, `Its export "${key}"`)] as const);
    for (const [key, definition] of found) {
      const isMain = key === "default" || found.length === 1;
      const name = isMain ? (alias ?? definition.name ?? parse(path).name) : (definition.name ?? key);
      this.add(definition, name, { scope, source: path, sourceHash });
    }
  }

  private add(definition: Workflow, rawName: string, origin: Omit<CatalogEntry, "name" | "definition">): void {
    const name = normalizeName(rawName);
    if (!name) throw new UserError(`"${rawName}" is an invalid name. Use letters or digits.`);
    if (!this.listed.has(name)) this.listed.set(name, { ...origin, name, definition: { ...definition, name } });
  }
}

function remarksOn({ source, definition }: CatalogEntry): string[] {
  const ignored = unsupportedKeys(definition);
  return ignored.length > 0 ? [`${source}: not supported, so ignored: ${ignored.join(", ")}.`] : [];
}

/** Strongest first. */
function sourcesOf(pi: ExtensionAPI, { named }: Config): Source[] {
  const found = pi.getResourcePaths("workflows").map((info) => ({ path: info.path, scope: scopeOf(info) }));
  const sources = [...named, ...found.filter(({ path }) => !named.some((other) => other.path === path))];
  return sources.sort((a, b) => SCOPES.indexOf(a.scope) - SCOPES.indexOf(b.scope));
}

function scopeOf({ origin, scope }: SourceInfo): Launch["scope"] {
  if (origin === "package") return "package";
  return scope === "project" ? "project" : "user";
}
