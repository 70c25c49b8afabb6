// The order of a run's stages. A workflow is a program and declares no graph, so it is read from their times.

import { isJsonObject } from "atomic-agent/internal";
import type { StageView } from "../runs/view.ts";

/** The stages in groups that ran one after the other. Those of one group overlapped. */
function groupsOf(stages: readonly StageView[]): StageView[][] {
  const groups: StageView[][] = [];
  let groupEnd = Number.NEGATIVE_INFINITY;
  for (const stage of stages) {
    const start = Date.parse(stage.startedAt);
    if (start < groupEnd) groups.at(-1)?.push(stage);
    else groups.push([stage]);
    const isOpen = stage.status === "running" || stage.status === "awaiting_input";
    groupEnd = Math.max(groupEnd, isOpen ? Number.POSITIVE_INFINITY : start + stage.durationMs);
  }
  return groups;
}

/** The lines before each stage: a spine through the groups, and a branch for stages that ran side by side. */
export function graphOf(stages: readonly StageView[]): string[] {
  const groups = groupsOf(stages);
  return groups.flatMap((group, place) => {
    const isLast = place === groups.length - 1;
    const joint = place === 0 ? (isLast ? "─" : "╭") : isLast ? "╰" : "├";
    return group.map((_, index) => {
      if (index === 0) return group.length === 1 ? `${joint}─ ` : `${joint}─┬─ `;
      return `${isLast ? " " : "│"} ${index === group.length - 1 ? "╰" : "├"}─ `;
    });
  });
}

/** What a gate is deciding about: the results of the stages just before it. */
export function resultsBefore(stages: readonly StageView[], gate: StageView): string {
  const earlier = stages.slice(
    0,
    stages.findIndex(({ id }) => id === gate.id),
  );
  const last = groupsOf(earlier).at(-1) ?? [];
  const results = last.filter(({ kind, value }) => kind !== "gate" && value !== undefined && value !== null);
  return results.map((stage) => `Result of ${stage.name}:\n${describeResult(stage)}`).join("\n\n");
}

export function describeResult({ kind, value }: StageView): string {
  const result = kind === "task" && isJsonObject(value) ? (value.structured ?? value.text) : value;
  return (typeof result === "string" ? result : (Bun.YAML.stringify(result, null, 2) ?? "")).trimEnd();
}
