import { formatDuration } from "atomic-agent/internal";
import { sanitize, sanitizeLine } from "atomic-agent/plugin";
import { describeQuestion } from "../runs/answers.ts";
import type { RunView, StageStatus, StageView } from "../runs/view.ts";

export function tell(text: string): void {
  process.stderr.write(`${sanitize(text)}\n`);
}

/** Says on stderr, a line each, what has become of a run's steps since it was last shown. */
export class Progress {
  readonly #told: Map<string, StageStatus>;

  constructor(start: RunView) {
    this.#told = new Map(start.stages.map(({ id, status }) => [id, status]));
  }

  show(run: RunView | undefined): void {
    for (const stage of run?.stages ?? []) {
      if (this.#told.get(stage.id) !== stage.status) tell(sanitizeLine(`[${stage.name}] ${newsOf(stage)}`));
      this.#told.set(stage.id, stage.status);
    }
  }
}

function newsOf({ status, durationMs, error, question }: StageView): string {
  switch (status) {
    case "running":
      return "started";
    case "awaiting_input":
      return `asks: ${question ? describeQuestion(question) : ""}`;
    case "completed":
      return question ? "answered" : `done in ${formatDuration(durationMs)}`;
    case "failed":
      return `failed: ${error}`;
    case "interrupted":
      return "interrupted";
  }
}
