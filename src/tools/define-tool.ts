import * as z from "zod";
import { type JsonSchema, textBlock } from "../providers/messages.ts";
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
  /** A call that only reads is run without the arguments that we lack, and says so. That often saves a request. */
  const unusedIn = new WeakMap<Input, string[]>();
  return {
    ...tool,
    label: tool.name,
    get parameters() {
      parameters ??= parametersOf(schema);
      return parameters;
    },
    parse(raw) {
      const unused: string[] = [];
      const input = parseArguments(tool.name, accepts ? accepts(raw) : schema, raw, tool.readOnly ? unused : undefined);
      if (unused.length > 0) unusedIn.set(input, unused);
      return input;
    },
    async execute(input, invocation) {
      const result = await tool.execute(input, invocation);
      const unused = unusedIn.get(input);
      if (!unused) return result;
      const note = `[${tool.name} does not take ${unused.join(", ")}, and ran without.]`;
      return { ...result, content: [...result.content, textBlock(note)] };
    },
  };
}

export const flag = z.boolean().optional();
export const count = z.int().nonnegative().optional();
export const stringList = z.array(z.string());
