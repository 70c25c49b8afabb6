import { homedir } from "node:os";
import { join } from "node:path";
import {
  agentDirsToRead,
  ancestorsOf,
  canonicalPath,
  isDirectory,
  projectDirsToRead,
  statusOf,
} from "../../../platform/paths.ts";
import { CORE_KINDS } from "../source-info.ts";

const SHARED_SKILLS = join(".agents", "skills");
/** Where other agents keep a project's resources. */
const SHARED_FOLDERS: Record<string, string[]> = {
  skills: [SHARED_SKILLS, join(".claude", "skills")],
  prompts: [join(".claude", "commands")],
};

/** The folders that resources come from. Every list is strongest first. */
export interface ResourceRoots {
  cwd: string;
  /** The one of `agentDirs` that we write to. */
  agentDir: string;
  agentDirs: readonly string[];
  trusted: boolean;
  /** Empty unless the project is trusted. */
  projectDirs: readonly string[];
  /** The core's, and those that plugins add. */
  kinds: readonly string[];
}

export function resourceRootsOf(cwd: string, agentDir: string, trusted: boolean, kinds = CORE_KINDS): ResourceRoots {
  const projectDirs = trusted ? projectDirsToRead(cwd) : [];
  return { cwd, trusted, agentDir, agentDirs: agentDirsToRead(agentDir), projectDirs, kinds };
}

/** The skills folder that several agents share. */
export function userSharedSkills(): string {
  return join(homedir(), SHARED_SKILLS);
}

/** From `cwd` up to the root of its repository. Those in the home folder are the user's. */
export function projectSharedFolders(cwd: string, kind: string): string[] {
  const names = SHARED_FOLDERS[kind];
  if (!names) return [];
  const ancestors = ancestorsOf(cwd);
  const root = ancestors.findIndex((folder) => statusOf(join(folder, ".git")));
  const isProjects = (folder: string, name: string): boolean =>
    isDirectory(join(folder, name)) && canonicalPath(join(folder, name)) !== canonicalPath(join(homedir(), name));
  return (root < 0 ? ancestors : ancestors.slice(0, root + 1)).flatMap((folder) =>
    names.flatMap((name) => (isProjects(folder, name) ? join(folder, name) : [])),
  );
}
