import { restoreDigits } from "../../../platform/big-integers.ts";
import { messageOf, UserError } from "../../../platform/errors.ts";
import { isJsonObject } from "../../../platform/json-file.ts";
import type { Tool, ToolInvocation, ToolResult } from "../../../tools/tool.ts";
import type { SourceInfo } from "../../resources/source-info.ts";
import type { AnyToolDefinition, ExtensionToolContext, ToolTraits } from "../api/tools.ts";
import { checkContent, checkStorable, completeUsage } from "../content-check.ts";
import { parametersFrom } from "./parameters.ts";

/** The widest name that every provider takes. */
const TOOL_NAME = /^[\w-]{1,64}$/;

export interface ExtensionTool extends Tool, ToolTraits {
  sourceInfo: SourceInfo;
  definition: AnyToolDefinition;
}

/** Refuses a definition that would fail every request, not just its own calls. */
function checkDefinition({ name, parameters, execute }: AnyToolDefinition): void {
  if (typeof name !== "string" || !TOOL_NAME.test(name)) {
    throw new UserError(`"${name}" cannot name a tool. Use at most 64 letters, digits, "_" and "-".`);
  }
  if (!isJsonObject(parameters)) throw new UserError(`The tool ${name} needs parameters, such as Type.Object({}).`);
  if (typeof execute !== "function") throw new UserError(`The tool ${name} needs an execute function.`);
}

/** An extension's tool in the shape that the agent loop runs. */
export function adaptTool(
  definition: AnyToolDefinition,
  sourceInfo: SourceInfo,
  withContext: <Result>(call: ToolInvocation, execute: (ctx: ExtensionToolContext) => Result) => Result,
): ExtensionTool {
  checkDefinition(definition);
  const { name, label = name, description = label, exposure = "direct" } = definition;
  const parameters = parametersFrom(name, definition.parameters);
  return {
    ...definition,
    name,
    label,
    description,
    exposure,
    readOnly: definition.readOnly ?? definition.annotations?.readOnlyHint,
    sourceInfo,
    definition,
    parameters: parameters.jsonSchema,
    parse(raw, unused) {
      const prepared = definition.prepareArguments ? definition.prepareArguments(raw) : raw;
      const input = parameters.parse(prepared, unused);
      const exact = definition.exactIntegers && restoreDigits(input, prepared);
      return isJsonObject(exact) ? exact : input;
    },
    async execute(input, invocation) {
      const { toolCallId, signal } = invocation;
      const onUpdate = (partial: ToolResult): void => invocation.onUpdate(checkResult(name, partial));
      const result = withContext(invocation, (ctx) => definition.execute(toolCallId, input, signal, onUpdate, ctx));
      return checkResult(name, await result);
    },
  };
}

function checkResult(toolName: string, result: ToolResult | undefined): ToolResult {
  try {
    checkStorable([result?.details, result?.structuredContent]);
    const content = checkContent(result?.content ?? (isJsonObject(result) ? [] : undefined));
    return { ...result, content, ...(result?.usage && { usage: completeUsage(result.usage) }) };
  } catch (error) {
    throw new UserError(`The tool ${toolName} ran, but its result cannot be used: ${messageOf(error)}`);
  }
}
