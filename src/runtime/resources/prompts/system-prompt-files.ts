// The user's own system prompt, and additions to it.

import { dirname, join } from "node:path";
import * as z from "zod";
import { envSetting } from "../../../platform/environment.ts";
import { UserError } from "../../../platform/errors.ts";
import { readJsonFile } from "../../../platform/json-file.ts";
import { resolvePath } from "../../../platform/paths.ts";
import type { DiagnosticCollector } from "../diagnostic-collector.ts";
import { findFile } from "../discovery/directory.ts";
import type { ResourceRoots } from "../discovery/roots.ts";
import { readPromptFile } from "./prompt-file.ts";

export const SYSTEM_FILE = "SYSTEM.md";
export const APPEND_SYSTEM_FILE = "APPEND_SYSTEM.md";

/** One word with the ending of a text file is a path, and a mistyped path must not become the prompt. */
const LOOKS_LIKE_FILE = /^\S+\.(md|txt)$/i;

/** Each is text, or the path of a file. */
export interface PromptOverrides {
  systemPrompt?: string;
  appendSystemPrompt?: readonly string[];
}

export interface CustomPrompts {
  /** Stands in for the built-in prompt. */
  systemPrompt: string | undefined;
  appendSystemPrompt: string[];
}

export function loadCustomPrompts(
  roots: ResourceRoots,
  overrides: PromptOverrides,
  problems: DiagnosticCollector,
): CustomPrompts {
  const read = (path: string, load: () => string | undefined): string | undefined =>
    problems.attempt(path, load, "error")?.trim() || undefined;
  const given = (value: string): string | undefined => read(value, () => textOrFile(value, roots.cwd));
  const discovered = (name: string): string | undefined => {
    const [path] = [...roots.projectDirs, ...roots.agentDirs].flatMap((folder) => findFile(join(folder, name)) ?? []);
    return path && read(path, () => readPromptFile(path));
  };
  const descriptor = envSetting("ENV_DESCRIPTOR");
  const additions = [
    discovered(APPEND_SYSTEM_FILE),
    ...(overrides.appendSystemPrompt ?? []).map(given),
    descriptor && read(descriptor, () => describedAddition(resolvePath(descriptor, roots.cwd))),
  ];
  return {
    systemPrompt: overrides.systemPrompt === undefined ? discovered(SYSTEM_FILE) : given(overrides.systemPrompt),
    appendSystemPrompt: additions.flatMap((text) => text || []),
  };
}

function textOrFile(value: string, cwd: string): string {
  return readPromptFile(resolvePath(value, cwd)) ?? (LOOKS_LIKE_FILE.test(value) ? missing(value) : value);
}

/** The environment descriptor is how a sandbox tells the agent about itself. */
function describedAddition(descriptorPath: string): string | undefined {
  const descriptor = readJsonFile(descriptorPath, z.object({ promptAppendPath: z.string().optional() }));
  if (!descriptor)
    throw new UserError(`PI_ENV_DESCRIPTOR names ${descriptorPath}, which is missing or empty. Correct or unset it.`);
  if (descriptor.promptAppendPath === undefined) return undefined;
  const path = resolvePath(descriptor.promptAppendPath, dirname(descriptorPath));
  return readPromptFile(path) ?? missing(path);
}

function missing(path: string): never {
  throw new UserError(`There is no file ${path} to take the system prompt from. Check the path.`);
}
