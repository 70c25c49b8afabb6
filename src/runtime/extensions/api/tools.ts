import type { Static, TSchema } from "typebox";
import type * as z from "zod";
import type { JsonSchema } from "../../../providers/messages.ts";
import type { Tool, ToolFacts, ToolInput, ToolKind, ToolResult } from "../../../tools/tool.ts";
import type { SourceInfo } from "../../resources/source-info.ts";
import type { ExtensionContext } from "./context.ts";
import type { ToolRenderers } from "./renderers.ts";

/** A zod schema, or a JSON Schema object such as TypeBox makes. */
export type ParameterSchema = z.ZodType | TSchema | JsonSchema;

export type ParametersOf<Schema> = Schema extends z.ZodType
  ? z.output<Schema>
  : Schema extends { "~kind": string }
    ? Static<Schema>
    : ToolInput;

/**
 * - `direct`: declared to the model, and callable by other tools, while active.
 * - `model-only`: the same, but no other tool may call it.
 * - `deferred`, `codemode`: not declared; found by `tool_search` or by a script, and always callable.
 * - `hidden`: unreachable.
 */
export type ToolExposure = "direct" | "model-only" | "deferred" | "codemode" | "hidden";

/** A group of tools, such as those of one MCP server. */
export interface ToolNamespace {
  name: string;
  description?: string;
  instructions?: string;
}

/** What a tool says of itself, in MCP's terms. Nobody checks it. */
export interface ToolAnnotations {
  readOnlyHint?: boolean;
  destructiveHint?: boolean;
  idempotentHint?: boolean;
  openWorldHint?: boolean;
}

/** How a tool is offered. */
export interface ToolTraits {
  exposure?: ToolExposure;
  /** False registers the tool without turning it on. */
  defaultActive?: boolean;
  /** Stays on whatever `--tools`, `--exclude-tools`, `--no-tools` or `setActiveTools` say. */
  mandatory?: boolean;
  /** While this tool is active, the tools that it can call are not declared to the model. */
  hidesCallableTools?: boolean;
  /** One line, such as `{query} Search the web`, that stands for the declaration in `call_tool`'s description. */
  summary?: string;
  /** One line for the system prompt while the tool is active. */
  promptSnippet?: string;
  namespace?: ToolNamespace;
  annotations?: ToolAnnotations;
  /** The shape of `structuredContent`. */
  outputSchema?: JsonSchema;
}

export interface ToolDefinition<Schema extends ParameterSchema = JsonSchema, Details = unknown>
  extends ToolTraits,
    ToolFacts<ParametersOf<Schema>>,
    ToolRenderers<ParametersOf<Schema>, Details>,
    Pick<Tool, "name" | "description" | "constrainedSampling" | "promptGuidelines" | "executionMode"> {
  label?: string;
  parameters: Schema;
  /** For a tool that passes its input on as JSON: an integer above 2^53 is a `JSON.rawJSON` value, not a rounded number. */
  exactIntegers?: boolean;
  /** Reshapes the model's arguments before they are checked. */
  prepareArguments?(raw: ToolInput): unknown;
  /** A throw becomes an error result. `onUpdate` reports all the output so far. */
  execute(
    toolCallId: string,
    params: ParametersOf<Schema>,
    signal: AbortSignal,
    onUpdate: (partial: ToolResult<Details>) => void,
    ctx: ExtensionToolContext,
  ): Promise<ToolResult<Details>> | ToolResult<Details>;
}

export type AnyToolDefinition = ToolDefinition<ParameterSchema>;

/** Types a tool that is written apart from its `registerTool` call, so that `execute` knows its parameters. */
export function defineTool<Schema extends ParameterSchema, Details = unknown>(
  tool: ToolDefinition<Schema, Details>,
): ToolDefinition<Schema, Details> {
  return tool;
}

export interface ToolInfo extends ToolTraits, Pick<Tool, "name" | "description" | "parameters" | "promptGuidelines"> {
  sourceInfo: SourceInfo;
  kind: ToolKind;
  readOnly: boolean;
}

export interface NestedCallOptions {
  signal?: AbortSignal;
  onUpdate?(partial: ToolResult): void;
}

export interface ExtensionToolContext extends ExtensionContext {
  /** The tools that `executeTool` can reach. */
  readonly tools: readonly ToolInfo[];
  /** Runs another tool, past the same checks and guards as a model's call. A failure is a result with `isError`. */
  executeTool(
    name: string,
    args: ToolInput,
    options?: NestedCallOptions & { parentToolCallId?: string },
  ): Promise<ToolResult>;
  /** Keeps output that is too long for a result in the session's spill folder. Undefined if it cannot be written. */
  saveOutput(output: string | Uint8Array, fileExtension: string): Promise<string | undefined>;
}
