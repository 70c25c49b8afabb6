// Fits the built-in tools to one session: its folder, its model, its credentials and its addresses.

import type { ToolEnvironment } from "../../../tools/environment.ts";
import { FileWriter } from "../../../tools/files/writer.ts";
import { SpillStore } from "../../../tools/output/spill-store.ts";
import { SchemeRouter } from "../../../tools/targets/scheme-router.ts";
import { docsScheme } from "../../resources/embedded-docs.ts";
import { skillScheme } from "../../resources/skill-text.ts";
import { isLeafMarker, type SessionEntry } from "../../session/entries.ts";
import type { ExtensionLifecycle } from "../extension-lifecycle.ts";
import type { ModelSelection } from "../model-selection.ts";
import type { SessionScope } from "../scope.ts";
import type { ToolRegistry } from "./tool-registry.ts";

/** These are made after the environment, so read them at each use. */
interface EnvironmentScope extends SessionScope {
  selection: ModelSelection;
  registry: ToolRegistry;
  extensions: ExtensionLifecycle;
}

export function createToolEnvironment(scope: EnvironmentScope): ToolEnvironment {
  const { log } = scope;
  return {
    cwd: scope.cwd,
    writer: createWriter(scope),
    spills: new SpillStore(log.getSessionId(), log.isPersisted() ? log.getSessionDir() : undefined),
    schemes: createSchemeRouter(scope),
    get sessionId() {
      return log.getSessionId();
    },
    get model() {
      const { model } = scope.selection;
      const hasOwn = (wanted: string): boolean => scope.registry.find(wanted)?.sourceInfo !== undefined;
      // An extension's own `read` prints no tags, and line edits cannot do without them.
      if (model && hasOwn("read")) return { ...model, editFormat: "replace" as const };
      return model && hasOwn("apply_patch") ? { ...model, editFormat: "hashline" as const } : model;
    },
    get thinkingLevel() {
      return scope.selection.thinkingLevel;
    },
    get ui() {
      return scope.extensions.frontend?.ui;
    },
    get settings() {
      return scope.settings.values;
    },
    secrets: scope.secrets,
    wrapShell: (operations, toolCallId) =>
      scope.host.registry.active
        .flatMap(({ shellWrappers }) => shellWrappers)
        .reduce((inner, wrap) => wrap(inner, toolCallId), operations),
    isHidden: (path) => scope.host.registry.hides(path),
    isToolActive: (name) => scope.registry.active.some((tool) => tool.name === name),
    pastDetails: () => log.getBranch().flatMap(detailsOf),
    onBranchChange: (listener) =>
      void log.onAppend((entry) => (isLeafMarker(entry) || entry.type === "branch_summary") && listener()),
    // Such a handler may leave out any message.
    resultsInContext: () =>
      scope.host.has("context") || scope.host.has("context_with_system") ? [] : log.context.results,
  };
}

function detailsOf(entry: SessionEntry): unknown[] {
  return entry.type === "message" && entry.message.role === "toolResult" ? [entry.message.details] : [];
}

function createWriter(scope: SessionScope): FileWriter {
  const refusalIn = (verdict: { block?: boolean; reason?: string } | undefined): string | undefined =>
    verdict?.block ? (verdict.reason ?? "An extension blocked this change. Do not try it again.") : undefined;
  const facts = { type: "tool_call", kind: "edit", readOnly: false } as const;
  return new FileWriter(scope.cwd, scope.agentDir, {
    guard: (call) => scope.host.emit({ ...facts, ...call, paths: [call.input.path] }).then(refusalIn),
    review: (changeSet) => scope.host.emit({ type: "before_file_change", ...changeSet }).then(refusalIn),
    announce: (changeSet) => scope.host.emit({ type: "file_change", ...changeSet }),
  });
}

function createSchemeRouter({ log, resources }: SessionScope): SchemeRouter {
  const router = new SchemeRouter();
  router.register("atomic", docsScheme);
  router.register(
    "skill",
    skillScheme(() => resources.current.skills),
  );
  router.register("history", {
    async read(url) {
      const { readHistory } = await import("../../session/history.ts");
      return { kind: "text", text: readHistory(log.getBranch(), url) };
    },
  });
  return router;
}
