import type * as z from "zod";
import { tryOr, UserError } from "../../../platform/errors.ts";
import { isJsonObject } from "../../../platform/json-file.ts";
import type { JsonSchema } from "../../../providers/messages.ts";
import { coerce } from "../../../tools/arguments/coerce.ts";
import { ArgumentError, parametersOf, parseArguments, type ToolInput } from "../../../tools/tool.ts";
import type { ParameterSchema } from "../api/tools.ts";

/** More would bury the first, which usually causes the rest. */
const MOST_PROBLEMS_SHOWN = 5;

/** A tool's parameters, whichever way they were written. */
export interface Parameters {
  readonly jsonSchema: JsonSchema;
  parse(raw: unknown, unused?: string[]): ToolInput;
}

export function parametersFrom(toolName: string, schema: ParameterSchema): Parameters {
  const jsonSchema = jsonSchemaOf(toolName, schema);
  return {
    jsonSchema,
    parse(raw, unused) {
      const input = isZod(schema) ? parseArguments(toolName, schema, raw, unused) : validate(toolName, jsonSchema, raw);
      if (isJsonObject(input)) return input;
      throw new UserError(`The arguments of ${toolName} must be an object. Correct them and call again.`);
    },
  };
}

/** Providers refuse a whole request over one tool whose parameters are not an object. */
function jsonSchemaOf(toolName: string, schema: ParameterSchema): JsonSchema {
  if (!isZod(schema) && "_def" in schema)
    throw new UserError(`The parameters of ${toolName} are from zod 3. Use zod 4.`);
  // The round trip drops TypeBox's hidden keys, which mean nothing to a provider or in a session file.
  const given: JsonSchema = isZod(schema) ? parametersOf(schema) : JSON.parse(JSON.stringify(schema));
  if (given.type === undefined || given.type === "object") return { type: "object", ...given };
  throw new UserError(`The parameters of ${toolName} must be an object. Wrap them in one, as in z.object({ value }).`);
}

function isZod(schema: ParameterSchema): schema is z.ZodType {
  return "_zod" in schema;
}

function validate(toolName: string, schema: JsonSchema, raw: unknown): unknown {
  const { Errors } = require("typebox/schema") as typeof import("typebox/schema");
  const input = coerce(raw, schema, { root: schema });
  // A schema that the validator cannot use, such as one with another language's regex, leaves the check to the tool.
  const errors = tryOr(() => Errors(schema, input)[1], []);
  if (errors.length === 0) return input;
  const problems = errors.slice(0, MOST_PROBLEMS_SHOWN).map((error) => {
    const field = error.instancePath.slice(1).replaceAll("/", ".");
    const allowed = error.keyword === "enum" ? ` (${error.params.allowedValues.join(", ")})` : "";
    return `${field && `${field}: `}${error.message}${allowed}`;
  });
  throw new ArgumentError(toolName, problems.join("; "));
}
