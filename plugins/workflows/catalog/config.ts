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

export interface Config {
  /** Files that the configuration names, strongest first. */
  named: { name: string; path: string; scope: "project" | "user" }[];
  defaultConcurrency: number;
  maxDepth: number;
  budget: Budget;
}

/** A broken file throws, since going on without it could mean going on without a budget. */
export function readConfig({ projectDirs, agentDirs }: Pick<ExtensionAPI, "projectDirs" | "agentDirs">): Config {
  const folders = [
    ...projectDirs.map((folder) => ({ folder, base: dirname(folder), scope: "project" }) as const),
    ...agentDirs.map((folder) => ({ folder, base: folder, scope: "user" }) as const),
  ];
  const config: Config = { named: [], defaultConcurrency: 4, maxDepth: 4, budget: {} };
  for (const { folder, base, scope } of folders.toReversed()) {
    const file = readJsonFile(join(folder, CONFIG_FILE), ConfigFile, { comments: true });
    if (!file) continue;
    const named = Object.entries(file.workflows).map(([name, { path }]) => ({
      name,
      path: resolvePath(path, base),
      scope,
    }));
    config.named.unshift(...named);
    config.defaultConcurrency = file.defaultConcurrency ?? config.defaultConcurrency;
    config.maxDepth = file.maxDepth ?? config.maxDepth;
    config.budget = { ...config.budget, ...file.budget };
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
