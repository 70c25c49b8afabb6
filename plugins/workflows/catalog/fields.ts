// A workflow's declared inputs and outputs: checking values against them, and putting them into words.

import { isJsonObject, tryOr } from "atomic-agent/internal";
import { UserError } from "atomic-agent/plugin";
import { type TProperties, type TSchema, Type } from "typebox";
import { Value } from "typebox/value";
import * as z from "zod";
import type { Workflow } from "../authoring.ts";
import type { Values } from "../engine/records.ts";
import { assertJson } from "./json.ts";

const Traits = z.looseObject({
  type: z.unknown().optional(),
  description: z.string().optional(),
  default: z.unknown().optional(),
  enum: z.array(z.unknown()).optional(),
  anyOf: z.array(z.looseObject({ const: z.unknown().optional(), type: z.unknown().optional() })).optional(),
});

export interface Field {
  name: string;
  type: string;
  description?: string;
  required: boolean;
  default?: unknown;
  choices?: unknown[];
  schema: TSchema;
}

export function fieldsOf(properties: TProperties = {}): Field[] {
  return Object.entries(properties).map(([name, schema]) => {
    const traits = Traits.parse(schema);
    const literals = traits.anyOf?.map((member) => member.const);
    const choices = traits.enum ?? (literals?.includes(undefined) ? undefined : literals);
    const alternatives = choices?.map((choice) => JSON.stringify(choice)) ?? traits.anyOf?.map(({ type }) => type);
    const type = alternatives?.join(" | ") ?? String(traits.type ?? "any");
    const required = !Type.IsOptional(schema) && traits.default === undefined;
    return { name, type, description: traits.description, required, default: traits.default, choices, schema };
  });
}

export function describeField({ name, type, description, required, default: fallback }: Field): string {
  const whenAbsent = fallback === undefined ? "optional" : `default ${JSON.stringify(fallback)}`;
  return `${name}: ${type} (${required ? "required" : whenAbsent})${description ? `. ${description}` : ""}`;
}

/** The inputs with their defaults. Nothing is coerced. */
export function checkInputs({ name, inputs }: Workflow, given: Values): Values {
  const fields = fieldsOf(inputs);
  const values = { ...given };
  for (const field of fields) {
    const value = Value.Default(field.schema, structuredClone(values[field.name]));
    if (value !== undefined) values[field.name] = value;
  }
  const problems = problemsWith(fields, values, { partial: false });
  if (problems.length > 0) {
    const takes =
      fields.length > 0
        ? `It takes:\n${fields.map((field) => `  ${describeField(field)}`).join("\n")}`
        : "It takes none.";
    throw new UserError(`Invalid inputs for workflow "${name}": ${problems.join("; ")}. ${takes}`);
  }
  assertJson(values, "The inputs");
  return values;
}

export function checkOutputs({ outputs }: Workflow, given: unknown, options: { partial: boolean }): Values {
  if (!isJsonObject(given)) throw new UserError("A workflow must return an object of its outputs, such as { report }.");
  assertJson(given, "The outputs");
  const fields = fieldsOf(outputs);
  const problems = problemsWith(fields, given, options);
  if (problems.length === 0) return given;
  throw new UserError(`Bad outputs: ${problems.join("; ")}. Return what the workflow declares under "outputs".`);
}

/** A value as it is typed after `key=`: JSON where it parses as that, unless the field wants just that text. */
export function parseValue(field: Field | undefined, text: string): unknown {
  const parsed: unknown = tryOr(() => JSON.parse(text), text);
  return field && !Value.Check(field.schema, parsed) && Value.Check(field.schema, text) ? text : parsed;
}

function problemsWith(fields: readonly Field[], values: Values, { partial }: { partial: boolean }): string[] {
  const unknown = Object.keys(values).filter((key) => !fields.some(({ name }) => name === key));
  const wrong = fields.flatMap(({ name, schema, required, choices, type }) => {
    const value = values[name];
    if (value === undefined) return required && !partial ? [`"${name}" is missing`] : [];
    const [error] = Value.Errors(schema, value);
    if (!error) return [];
    return [choices ? `"${name}" must be one of ${type}` : `"${name}${error.instancePath}" ${error.message}`];
  });
  return [...unknown.map((key) => `"${key}" is not declared`), ...wrong];
}
