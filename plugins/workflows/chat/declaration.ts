// The `workflow` tool as the model is told of it. The rest is in the manual.

import type { JsonSchema } from "atomic-agent/plugin";

export const ACTIONS = [
  "list",
  "get",
  "run",
  "status",
  "stages",
  "stage",
  "transcript",
  "answer",
  "pause",
  "resume",
  "quit",
  "reload",
] as const;

export const DESCRIPTION =
  "Runs durable multi-agent workflows, which survive restarts and can wait for approval. They are costly: run one only " +
  "when the user asks. get shows a workflow's inputs. To write one, read atomic://docs/workflows.md.";

const string = { type: "string" };
const number = { type: "number" };

export const PARAMETERS: JsonSchema = {
  type: "object",
  properties: {
    action: { type: "string", enum: ACTIONS },
    workflow: string,
    inputs: { type: "object", additionalProperties: true },
    budget: { type: "object", properties: { maxCost: number, maxTokens: number, maxDurationMs: number } },
    runId: string,
    stageId: string,
    response: { type: "string", description: "For answer" },
    message: { type: "string", description: "For resume" },
  },
  required: ["action"],
};
