import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { envSetting } from "atomic-agent/internal";
import { type ExtensionAPI, readJsonFile, resolvePath } from "atomic-agent/plugin";
import * as z from "zod";
import { Budget } from "../engine/records.ts";

const CONFIG_FILE = "extensions/workflow/config.json";

const ConfigFile = z.object({
  workflows: z.record(z.string(), z.object({ path: z.string() })).default({}),
  defaultConcurrency: z.int().positive().optional(),
  maxDepth: z.int().positive().optional(),
  budget: Budget.optional(),
});

export interface Config extends Required<Omit<z.output<typeof ConfigFile>, "workflows">> {
  /** Files that the configuration names, strongest first. */
  named: { name: string; path: string; scope: "project" | "user" }[];
}

/** A broken file throws, since going on without it could mean going on without a budget. */
export function readConfig({ projectDirs, agentDirs }: Pick<ExtensionAPI, "projectDirs" | "agentDirs">): Config {
  const config: Config = { named: [], defaultConcurrency: 4, maxDepth: 4, budget: {} };
  for (const folder of [...projectDirs, ...agentDirs].reverse()) {
    const file = readJsonFile(join(folder, CONFIG_FILE), ConfigFile, { comments: true });
    if (!file) continue;
    const { workflows, budget, ...limits } = file;
    const scope = projectDirs.includes(folder) ? "project" : "user";
    const base = scope === "project" ? dirname(folder) : folder;
    const named = Object.entries(workflows).map(([name, { path }]) => ({ name, path: resolvePath(path, base), scope }));
    Object.assign(config, limits, { named: [...named, ...config.named], budget: { ...config.budget, ...budget } });
  }
  return config;
}

/** Where runs keep their files. Whoever chose an agent directory of their own has them there. */
export function runsDirectory(agentDir: string): string {
  const chosen = envSetting("WORKFLOW_RUNS_DIR");
  if (chosen) return resolvePath(chosen, process.cwd());
  const home = join(homedir(), ".atomic");
  return join(agentDir === join(home, "agent") ? home : agentDir, "workflows", "runs");
}
