import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import {
  canonicalPath,
  type ExtensionAPI,
  isInside,
  messageOf,
  parseFrontmatter,
  readTextFile,
  UserError,
} from "atomic-agent/plugin";
import * as z from "zod";
import { type Agent, AgentConfig, parseAgent } from "./agent.ts";
import { BUILTIN_AGENTS } from "./builtin.ts";
import { type AgentFolder, agentFolders } from "./folders.ts";

/** Also what ends a loop of symbolic links. */
const MAX_DEPTH = 8;
/** Hidden names are those of editors' lock files and of macOS's `._` companions, too. */
const SKIPPED = /^(\.|node_modules$)/;

const Override = AgentConfig.extend({ systemPrompt: z.string().optional(), disabled: z.boolean().optional() });
export const Settings = z.object({
  disableBuiltins: z.boolean().default(false),
  agentOverrides: z.record(z.string(), Override).default({}),
});

/** The agents that can be run here. It is read afresh for each use, so that a new file needs no reload. */
export class AgentCatalog {
  /** Why files were skipped, and what was ignored in others. */
  readonly problems: string[] = [];
  readonly #agents = new Map<string, Agent>();

  /** Wrong settings throw, since they may be what takes a tool away from an agent. */
  constructor(pi: ExtensionAPI) {
    const { disableBuiltins, agentOverrides } = pi.registerSettings("subagents", Settings, { strict: true })();

    for (const markdown of disableBuiltins ? [] : Object.values(BUILTIN_AGENTS)) {
      this.#add(parseAgent(parseFrontmatter(markdown), { scope: "builtin" }).agent);
    }
    for (const folder of agentFolders(pi)) this.#readFolder(folder, folder.path, 0);
    for (const [name, { disabled, ...config }] of Object.entries(agentOverrides)) {
      const agent = this.#agents.get(name.toLowerCase());
      if (disabled) this.#agents.delete(name.toLowerCase());
      else if (agent) this.#add({ ...agent, ...config });
    }
  }

  get agents(): Agent[] {
    return [...this.#agents.values()];
  }

  get(name: string): Agent {
    const agent = this.#agents.get(name.trim().toLowerCase());
    if (agent) return agent;
    const names = this.agents.map((known) => known.name).join(", ") || "none";
    throw new UserError([`There is no agent "${name}". The agents are: ${names}.`, ...this.problems].join("\n"));
  }

  #add(agent: Agent): void {
    this.#agents.set(agent.name.toLowerCase(), agent);
  }

  #readFolder(folder: AgentFolder, directory: string, depth: number): void {
    for (const item of readdirSync(directory, { withFileTypes: true }).sort((a, b) => a.name.localeCompare(b.name))) {
      const path = join(directory, item.name);
      if (SKIPPED.test(item.name) || (folder.shared && item.name === "skills")) continue;
      try {
        if (/\.md$/i.test(item.name)) this.#readFile(folder, path);
        else if (depth < MAX_DEPTH && statSync(path).isDirectory()) this.#readFolder(folder, path, depth + 1);
      } catch (error) {
        this.problems.push(`The agent in ${path} is skipped. ${messageOf(error)}`);
      }
    }
  }

  #readFile({ path: root, scope, shared }: AgentFolder, path: string): void {
    const file = parseFrontmatter(readTextFile(path) ?? "");
    if (Object.keys(file.frontmatter).length === 0 && (shared || /readme\.md$/i.test(path))) return;
    const { agent, unsupported } = parseAgent(file, { scope, path });
    const namesake = this.#agents.get(agent.name.toLowerCase())?.path;
    if (namesake && isInside(root, namesake)) throw new UserError(`${namesake} has the name "${agent.name}" already.`);
    // Claude Code's agents count on the project's instructions, and have keys, such as `color`, that are for it alone.
    const isClaudes = /[\\/]\.claude[\\/]agents[\\/]/.test(canonicalPath(path));
    this.#add(isClaudes ? { inheritProjectContext: true, ...agent } : agent);
    if (unsupported.length === 0 || isClaudes) return;
    this.problems.push(`${path}: not supported, so ignored: ${unsupported.join(", ")}.`);
  }
}
