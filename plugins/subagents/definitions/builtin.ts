import codeSimplifier from "./builtin/code-simplifier.md" with { type: "text" };
import codebaseAnalyzer from "./builtin/codebase-analyzer.md" with { type: "text" };
import codebaseLocator from "./builtin/codebase-locator.md" with { type: "text" };
import codebaseOnlineResearcher from "./builtin/codebase-online-researcher.md" with { type: "text" };
import codebasePatternFinder from "./builtin/codebase-pattern-finder.md" with { type: "text" };
import debuggerAgent from "./builtin/debugger.md" with { type: "text" };
import worker from "./builtin/worker.md" with { type: "text" };

/** The files of the agents that ship with atomic, by name. */
export const BUILTIN_AGENTS: Readonly<Record<string, string>> = {
  "codebase-locator": codebaseLocator,
  "codebase-analyzer": codebaseAnalyzer,
  "codebase-pattern-finder": codebasePatternFinder,
  "codebase-online-researcher": codebaseOnlineResearcher,
  debugger: debuggerAgent,
  "code-simplifier": codeSimplifier,
  worker,
};
