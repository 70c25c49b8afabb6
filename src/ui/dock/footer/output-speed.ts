import type { AssistantMessage } from "../../../providers/messages.ts";

const SAMPLE_COUNT = 25;
/** Anything shorter measures the network's latency more than the model. */
const MIN_TOKENS = 16;

/** The median output speed of a model's recent answers. */
export class OutputSpeed {
  #model = "";
  #samples: number[] = [];

  record({ model, usage, durationMs, stopReason }: AssistantMessage): void {
    if (!durationMs || usage.output < MIN_TOKENS || stopReason === "error" || stopReason === "aborted") return;
    const earlier = model === this.#model ? this.#samples : [];
    this.#samples = [...earlier, usage.output / (durationMs / 1000)].slice(-SAMPLE_COUNT);
    this.#model = model;
  }

  tokensPerSecond(model: string): number | undefined {
    return model === this.#model ? this.#samples.toSorted((a, b) => a - b)[this.#samples.length >> 1] : undefined;
  }
}
