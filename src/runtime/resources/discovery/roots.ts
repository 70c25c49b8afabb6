import { homedir } from "node:os";
import { join } from "node:path";
import { agentDirsToRead, ancestorsOf, canonicalPath, projectDirsToRead } from "../../../platform/paths.ts";
import { statusOf } from "./directory.ts";

const SHARED_SKILLS = join(".agents", "skills");

/** The folders that resources come from. Every list is strongest first. */
export interface ResourceRoots {
  cwd: string;
  /** The one of `agentDirs` that we write to. */
  agentDir: string;
  agentDirs: readonly string[];
  trusted: boolean;
  /** Empty unless the project is trusted. */
  projectDirs: readonly string[];
}

export function resourceRootsOf(cwd: string, agentDir: string, trusted: boolean): ResourceRoots {
  return {
    cwd,
    trusted,
    agentDir,
    agentDirs: agentDirsToRead(agentDir),
    projectDirs: trusted ? projectDirsToRead(cwd) : [],
  };
}

/** The skills folder that several agents share. */
export function userSharedSkills(): string {
  return join(homedir(), SHARED_SKILLS);
}

/** The same in the project: from `cwd` up to the root of its repository. */
export function projectSharedSkills(cwd: string): string[] {
  const ancestors = ancestorsOf(cwd);
  const root = ancestors.findIndex((folder) => statusOf(join(folder, ".git")));
  return (root < 0 ? ancestors : ancestors.slice(0, root + 1))
    .map((folder) => join(folder, SHARED_SKILLS))
    .filter((folder) => statusOf(folder) && canonicalPath(folder) !== canonicalPath(userSharedSkills()));
}
