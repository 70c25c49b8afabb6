// What an import would add to one of our folders. It only adds, and what is already there makes no step.

import { appendFileSync, existsSync, lstatSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { canRunHooks } from "atomic-agent/hooks";
import { abbreviateHome, contextFilesIn, listOf, objectOf, readJsonObject, SecretMasker } from "atomic-agent/internal";
import { editMcpServer, readMcpServers } from "atomic-agent/mcp";
import {
  CONFIG_DIR_NAME,
  type ConfigDirs,
  type JsonObject,
  readTextFile,
  UserError,
  updateJsonFile,
} from "atomic-agent/plugin";

interface Step {
  target: string;
  kind: string;
  detail: string;
  apply(): unknown;
}

export type Scope = "user" | "project";

export class Plan {
  readonly steps: Step[] = [];
  readonly leftOut: string[] = [];
  private secrets: SecretMasker | undefined;

  constructor(private readonly dirs: ConfigDirs) {}

  /** As @imports, so that there is still one copy to edit. */
  instructions(paths: readonly string[]): void {
    const { agentDir, agentDirs } = this.dirs;
    const [inUse] = agentDirs.flatMap(contextFilesIn);
    const target = inUse && dirname(inUse) === agentDir ? inUse : join(agentDir, "AGENTS.md");
    const found = paths.filter((path) => existsSync(path));
    // A new file of ours would hide pi's.
    for (const path of found.length > 0 && inUse && inUse !== target ? [inUse, ...found] : found) {
      const line = `@${abbreviateHome(path).replaceAll(" ", "\\ ")}`;
      if (!hasLine(target, line))
        this.steps.push({ target, kind: "instructions", detail: line, apply: () => addLine(target, line) });
    }
  }

  /** They are used where they are. */
  resources(scope: Scope, kind: "skills" | "prompts", folder: string, glob = ""): void {
    if (!hasFiles(folder)) return;
    const name = join(scope === "user" ? abbreviateHome(folder) : relative(this.folder(scope), folder), glob);
    this.setting(scope, kind, name, [kind], name);
  }

  agents(folder: string, name: string): void {
    const target = join(this.dirs.agentDir, "agents", name);
    if (!hasFiles(folder) || existsSync(target)) return;
    const apply = (): void => {
      mkdirSync(dirname(target), { recursive: true });
      symlinkSync(folder, target, "junction");
    };
    this.steps.push({ target, kind: "agents", detail: `a link to ${abbreviateHome(folder)}`, apply });
  }

  rule(scope: Scope, list: string, written: unknown): void {
    // Our names for a server's tools have `_` for its punctuation.
    const rule = String(written).replace(/^mcp__[^(]+/, (name) => name.replace(/[^\w*.-]/g, "_"));
    if (!/^[\w*:.-]+(\(.+\))?$/s.test(rule)) this.leftOut.push(`${JSON.stringify(rule)}, which is not a rule`);
    else this.setting(scope, `${list} rules`, rule, ["permissions", list], rule);
  }

  /** No mode of ours is the same as theirs, so the user chooses. Without a word, they would think it still held. */
  mode(setting: string, nearest: string): void {
    this.leftOut.push(
      `${setting}. By default atomic asks nothing. The nearest setting is "permissions": {"mode": "${nearest}"}`,
    );
  }

  hooks(scope: Scope, hooks: unknown): void {
    for (const [event, groups] of Object.entries(objectOf(hooks))) {
      for (const { matcher, hooks: list } of listOf(groups).map(objectOf)) {
        for (const hook of listOf(list).map(objectOf)) {
          const own = { ...(matcher !== undefined && { matcher }), hooks: [hook] };
          const detail = [event, matcher, hook.command ?? hook.type, hook.args].flat().filter(Boolean).join(" ");
          if (canRunHooks(event, own)) this.setting(scope, "hooks", detail, ["hooks", event], own);
          else this.leftOut.push(`a hook that atomic cannot run: ${detail}`);
        }
      }
    }
  }

  /** Its environment, headers and arguments are not shown, since they often hold tokens. */
  server(scope: Scope, name: string, entry: JsonObject): void {
    const target = join(this.folder(scope), "mcp.json");
    const ignoreFile = join(dirname(target), ".gitignore");
    if (name in readMcpServers(target)) return;
    if (scope === "project" && existsSync(target) && !hasLine(ignoreFile, "mcp.json")) {
      this.leftOut.push(
        `the MCP server ${name}, whose tokens could be committed. Add mcp.json to ${ignoreFile} first.`,
      );
      return;
    }
    const apply = (): Promise<void> => {
      if (scope === "project" && !hasLine(ignoreFile, "mcp.json")) addLine(ignoreFile, "mcp.json");
      return editMcpServer(target, name, () => JSON.parse(JSON.stringify(entry)));
    };
    const detail = `${name} (${entry.command ?? URL.parse(String(entry.url))?.host ?? "remote"})`;
    this.steps.push({ target, kind: "MCP servers", detail, apply });
  }

  /** Adds `item` to the list at `route`. */
  private setting(scope: Scope, kind: string, detail: string, route: string[], item: unknown): void {
    const target = join(this.folder(scope), "settings.json");
    const present = route.reduce<unknown>((value, key) => objectOf(value)[key], readJsonObject(target));
    const isPlanned = this.steps.some((step) => step.target === target && step.kind === kind && step.detail === detail);
    if ((isPlanned && kind !== "hooks") || listOf(present).some((each) => Bun.deepEquals(each, item))) return;
    // Rules saved by "always allow" often quote a token, and a project's settings get committed.
    const masked = scope === "project" ? this.mask(detail) : detail;
    if (masked !== detail) {
      this.leftOut.push(
        `${masked}, because it contains a secret and ${CONFIG_DIR_NAME}/settings.json may be committed`,
      );
      return;
    }
    const added = (value: unknown, [key = "", ...rest]: string[]): JsonObject => ({
      ...objectOf(value),
      [key]: rest.length > 0 ? added(objectOf(value)[key], rest) : [...listOf(objectOf(value)[key]), item],
    });
    this.steps.push({ target, kind, detail, apply: () => updateJsonFile(target, (file) => added(file, route)) });
  }

  private mask(text: string): string {
    const { cwd, agentDir } = this.dirs;
    this.secrets ??= new SecretMasker({ cwd, agentDir, held: () => [] });
    return this.secrets.mask(text);
  }

  private folder(scope: Scope): string {
    const { cwd, agentDir } = this.dirs;
    if (scope === "user") return agentDir;
    // Through a link, a project could have its hooks written into the user's own settings.
    const folder = join(cwd, CONFIG_DIR_NAME);
    const paths = ["", "settings.json", "mcp.json", ".gitignore"].map((name) => join(folder, name));
    const link = paths.find((path) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink());
    if (link) throw new UserError(`${link} is a symbolic link, and an import does not write through one. Replace it.`);
    return folder;
  }
}

export function filesIn(folder: string, glob: string): string[] {
  return existsSync(folder)
    ? [...new Bun.Glob(glob).scanSync({ cwd: folder, absolute: true, followSymlinks: true })].sort()
    : [];
}

/** Our mcp.json reads `$NAME` as a variable and a leading `!` as a command. What `special` matches stays literal. */
export function escaped(values: unknown, special: RegExp): JsonObject {
  return Object.fromEntries(
    Object.entries(objectOf(values)).map(([key, value]) => [key, String(value).replace(special, "$$$&")]),
  );
}

function hasFiles(folder: string): boolean {
  return existsSync(folder) && readdirSync(folder).some((name) => !name.startsWith("."));
}

function hasLine(path: string, line: string): boolean {
  return readTextFile(path)?.split("\n").includes(line) ?? false;
}

function addLine(path: string, line: string): void {
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, `${/[^\n]$/.test(readTextFile(path) ?? "") ? "\n" : ""}${line}\n`);
}
