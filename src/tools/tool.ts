import * as z from "zod";
import { UserError } from "../platform/errors.ts";
import { describeIssues } from "../platform/json-file.ts";
import {
  type InputContent,
  type JsonSchema,
  type ToolDeclaration,
  textBlock,
  type Usage,
} from "../providers/messages.ts";
import { coerce } from "./arguments/coerce.ts";

export type ToolInput = Record<string, unknown>;

export interface ToolResult<Details = unknown> {
  content: InputContent[];
  /** Stored with the result for the interface and for extensions; never sent to the model. */
  details?: Details;
  /** The result as data, for a caller that is a program. */
  structuredContent?: unknown;
  isError?: boolean;
  usage?: Usage;
  /** Ends the run, if every result of the batch says so. */
  terminate?: boolean;
}

export interface ToolInvocation {
  toolCallId: string;
  signal: AbortSignal;
  /** The caller is a script or another tool, which needs all that it asks for. */
  isForProgram?: boolean;
  /** Reports all the output so far. */
  onUpdate(partial: ToolResult): void;
}

/**
 * `control` has no power of its own: it talks to the user or another agent, or it reaches other tools.
 * `delegate` starts other agents, whose own calls do the work.
 */
export type ToolKind = "read" | "search" | "fetch" | "edit" | "execute" | "control" | "delegate" | "other";

/** What a tool says of itself, so that nothing else needs to know it by name. */
export interface ToolFacts<Input = ToolInput> {
  kind?: ToolKind;
  /** It changes nothing, so its calls run together and need no checkpoint. */
  readOnly?: boolean;
  /** The files and folders that a call names, without selectors. Guards are asked about each. */
  paths?(input: Input): readonly string[];
}

/** A tool as the agent loop runs it. Built-in tools are written in this shape, and extensions' are adapted to it. */
export interface Tool<Input extends ToolInput = ToolInput> extends ToolDeclaration, ToolFacts<Input> {
  label: string;
  /** What the model is told that it is called, if not `name`: one of its spellings. Guards and events always see `name`. */
  declaredName?: string;
  /** `parallel` calls run together, as reads do. One `sequential` call makes its whole batch run in order. */
  executionMode?: "parallel" | "sequential";
  /** False keeps it out of the request, since no call of it could succeed. */
  isUsable?(): boolean;
  /** Rules for the system prompt while the tool is active. */
  promptGuidelines?: readonly string[];
  /** Checks a model's arguments. What it throws is the model's result, so it says how to succeed. */
  parse(raw: ToolInput, unused?: string[]): Input;
  /** A throw becomes an error result. */
  execute(input: Input, invocation: ToolInvocation): Promise<ToolResult>;
}

export function textResult<Details>(text: string, details?: Details): ToolResult<Details> {
  return { content: [textBlock(text)], ...(details !== undefined && { details }) };
}

export function errorResult<Details>(text: string, details?: Details): ToolResult<Details> {
  return { ...textResult(text, details), isError: true };
}

/** The JSON Schema that a model is shown for a zod schema, less the parts that only cost tokens. */
export function parametersOf(schema: z.ZodType, unrepresentable: "throw" | "any" = "throw"): JsonSchema {
  const { $schema: _dialect, ...parameters } = z.toJSONSchema(schema, {
    io: "input",
    unrepresentable,
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.minLength === 1) delete jsonSchema.minLength;
    },
  });
  return parameters;
}

export class ArgumentError extends UserError {
  constructor(toolName: string, problems: string) {
    super(`Wrong arguments for ${toolName}: ${problems}. Correct them and call again.`);
  }
}

const shapes = new WeakMap<z.ZodType, JsonSchema>();

/** No argument is dropped: one that the schema lacks is refused, or else named in `unused`. */
export function parseArguments<Input>(
  toolName: string,
  schema: z.ZodType<Input>,
  raw: unknown,
  unused?: string[],
): Input {
  const root = shapes.getOrInsertComputed(schema, () => parametersOf(schema, "any"));
  const onUnknown = (key: string, known: readonly string[]): void => {
    if (!unused) throw new ArgumentError(toolName, `${key} cannot be obeyed; it takes ${known.join(", ") || "none"}`);
    unused.push(key);
  };
  // A schema that reshapes its input may use keys that it does not show.
  const parsed = schema.safeParse(coerce(raw, root, schema instanceof z.ZodObject ? { root, onUnknown } : { root }));
  if (parsed.success) return parsed.data;
  throw new ArgumentError(toolName, describeIssues(parsed.error));
}
