import * as z from "zod";
import type { JsonSchema } from "../providers/messages.ts";
import { parametersOf, parseArguments, type Tool, type ToolInput } from "./tool.ts";

type Arguments<Input> =
  | { schema: z.ZodType<Input>; accepts?: undefined }
  | {
      /** What the model is offered. */
      schema: z.ZodType;
      /** What is understood, which is more. It may depend on the arguments, so that an error speaks of one shape. */
      accepts(raw: ToolInput): z.ZodType<Input>;
    };

type Definition<Input extends ToolInput> = Omit<Tool<Input>, "label" | "parameters" | "parse"> & Arguments<Input>;

export function defineTool<Input extends ToolInput>({ schema, accepts, ...tool }: Definition<Input>): Tool<Input> {
  let parameters: JsonSchema | undefined;
  return {
    ...tool,
    label: tool.name,
    get parameters() {
      parameters ??= parametersOf(schema);
      return parameters;
    },
    parse(raw) {
      const tidied = tidyArguments(raw);
      return parseArguments(tool.name, accepts ? accepts(tidied) : schema, tidied);
    },
  };
}

/** Models send null for what they mean to leave out, and some were trained to say `file_path`. */
export function tidyArguments({ file_path, ...raw }: ToolInput): ToolInput {
  const entries = Object.entries({ ...raw, path: raw.path ?? file_path });
  return Object.fromEntries(entries.filter(([, value]) => value !== null && value !== undefined));
}

/** Small models quote their numbers, booleans and lists. */
export function unquoting<Schema extends z.ZodType>(schema: Schema): z.ZodPreprocess<Schema> {
  return z.preprocess(unquote, schema);
}

export function unquote(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

export const flag = unquoting(z.boolean()).optional();
export const count = unquoting(z.int().nonnegative()).optional();
export const stringList = z.preprocess((value) => {
  const list = unquote(value);
  if (Array.isArray(list)) return list;
  return typeof value === "string" ? [value] : value;
}, z.array(z.string()));
