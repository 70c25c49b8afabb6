// --output-schema: the run ends in a value that fits a JSON Schema. docs/scripting.md is the guide.

import { readJsonObject, StructuredOutput } from "atomic-agent/internal";
import { type ExtensionAPI, type JsonObject, resolvePath, UserError } from "atomic-agent/plugin";

export default function outputSchema(pi: ExtensionAPI): void {
  if (pi.child) return;
  // Read once, since the file may be a pipe.
  let schema: JsonObject | undefined;
  pi.registerFlag("output-schema", {
    type: "string",
    description: "Print only a JSON value that fits the schema in this file",
    check(file) {
      schema = readSchema(file);
    },
  });
  pi.on("session_start", () => {
    const file = pi.getFlag("output-schema");
    if (typeof file === "string") requireValue(pi, new StructuredOutput(schema ?? readSchema(file)));
  });
}

function readSchema(file: string): JsonObject {
  const path = resolvePath(file, process.cwd());
  const schema = readJsonObject(path);
  if (schema) return schema;
  throw new UserError(`--output-schema: there is no JSON Schema at ${path}. Check the path.`);
}

function requireValue(pi: ExtensionAPI, output: StructuredOutput): void {
  pi.registerTool({ ...output.tool, mandatory: true });
  pi.on("before_agent_start", (_, ctx) => {
    output.reset();
    ctx.setResult({ value: undefined });
    return { message: { customType: "output-schema", content: output.instruction, display: false } };
  });
  pi.on("tool_execution_end", (event, ctx) => {
    output.observe(event);
    if (!output.failure) return;
    ctx.setResult({ status: "error", reason: output.failure });
    ctx.abort();
  });
  pi.on("agent_before_settle", ({ outcome, entries, continue: goesOn }, ctx) => {
    // Another extension has sent the model back to work, so what it handed in is out of date.
    if (goesOn) return output.reset();
    if (outcome !== "completed") return undefined;
    if (output.result) return ctx.setResult(output.result);
    const content = output.remind();
    if (!content) return ctx.setResult({ status: "error", reason: output.failure });
    const message = { type: "custom_message", customType: "output-schema", content, display: false } as const;
    return { entries: [...entries, message], continue: true };
  });
}
