import type * as z from "zod";
import type { JsonSchema } from "../../../providers/messages.ts";
import type { ExtensionContext } from "../../../runtime/extensions/api/context.ts";
import {
  parametersOf,
  parseArguments,
  type ToolInput,
  type ToolInvocation,
  type ToolResult,
} from "../../../tools/tool.ts";

/** A tool that an extension may register as it is, or wrap. Wrappers often leave out the last three arguments. */
export interface WrappableTool {
  name: string;
  label: string;
  description: string;
  parameters: JsonSchema;
  execute(
    toolCallId: string,
    params: ToolInput,
    signal?: AbortSignal,
    onUpdate?: ToolInvocation["onUpdate"],
    ctx?: ExtensionContext,
  ): Promise<ToolResult>;
}

export function wrappableTool<Input>(
  name: string,
  description: string,
  schema: z.ZodType<Input>,
  run: (input: Input, invocation: ToolInvocation, ctx?: ExtensionContext) => Promise<ToolResult>,
): WrappableTool {
  return {
    name,
    label: name,
    description,
    parameters: parametersOf(schema),
    execute: async (toolCallId, params, signal = new AbortController().signal, onUpdate = () => {}, ctx = undefined) =>
      run(parseArguments(name, schema, params), { toolCallId, signal, onUpdate }, ctx),
  };
}
