import { llamaCpp } from "./llama-cpp.ts";
import { lmStudio } from "./lm-studio.ts";
import { ollama } from "./ollama.ts";
import type { Probe } from "./probe.ts";

/** By provider id. */
export const PROBES: Record<string, Probe> = { "llama.cpp": llamaCpp, ollama, lmstudio: lmStudio };
