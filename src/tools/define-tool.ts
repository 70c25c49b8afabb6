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
    parse: (raw, unused) => parseArguments(tool.name, accepts ? accepts(raw) : schema, raw, unused),
  };
}

export const flag = z.boolean().optional();
export const count = z.int().nonnegative().optional();
export const stringList = z.array(z.string());
