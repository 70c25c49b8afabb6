// Decides how each tool is offered: with a strict schema, with a grammar, or plainly.

import { UserError } from "../../platform/errors.ts";
import { isJsonObject, listOf, objectOf } from "../../platform/json-file.ts";
import type { JsonSchema, ToolDeclaration } from "../messages.ts";
import type { WireRequest } from "./wire.ts";

interface Grammar {
  syntax: "lark" | "regex";
  definition: string;
}

interface OfferedTool extends Omit<ToolDeclaration, "constrainedSampling"> {
  strict: boolean;
  grammar?: Grammar;
}

interface ToolAbilities {
  strict?: boolean;
  /** Its strict mode wants every property required, so an optional one is made nullable. */
  requiresAll?: boolean;
  /** Its strict mode rejects bounds on numbers, strings and arrays. Arguments are checked against them anyway. */
  rejectsBounds?: boolean;
  grammar?: boolean;
}

/** Keywords that a strict mode rejects, and that cannot be dropped without changing the shape. */
const BEYOND_STRICT = ["allOf", "oneOf", "not", "if", "patternProperties", "prefixItems"];
const BOUND = /^(min|max|exclusiveM|multipleOf|uniqueItems)/;

/** A preferred constraint that the model lacks is dropped; a required one is an error. */
export function offerTools({ tools, model, avoidStrict }: WireRequest, abilities: ToolAbilities): OfferedTool[] {
  return tools.map((tool) => {
    const { name, description, parameters, constrainedSampling: constraint } = tool;
    const plain = { name, description, parameters, strict: false };
    if (!constraint) return plain;
    if (constraint.type === "grammar") return { ...plain, grammar: abilities.grammar ? grammarOf(tool) : undefined };
    const required = constraint.strict === "require";
    const strict = abilities.strict && (required || !avoidStrict) ? strictSchema(parameters, abilities) : undefined;
    if (strict) return { ...plain, parameters: strict, strict: true };
    if (!required) return plain;
    const cause = abilities.strict
      ? "its schema has open objects or keywords that strict mode lacks"
      : `${model.id} has none`;
    const remedy = "Choose another model, or leave the tool out.";
    throw new UserError(`The tool ${name} requires strict sampling, but ${cause}. ${remedy}`);
  });
}

export function offerOpenAiTools(request: WireRequest): OfferedTool[] {
  const { supportsStrictMode: strict, supportsOpenAIGrammarTools: grammar } = request.compat;
  return offerTools(request, { strict, grammar, requiresAll: true });
}

/** The one argument that each grammar tool's text becomes, by tool name. */
export function grammarArguments({ compat, tools }: WireRequest): Map<string, string> {
  const constrained = compat.supportsOpenAIGrammarTools ? tools.filter(grammarOf) : [];
  return new Map(constrained.map(({ name, parameters }) => [name, String(listOf(parameters.required)[0])]));
}

function grammarOf({ name, parameters, constrainedSampling: constraint }: ToolDeclaration): Grammar | undefined {
  if (typeof constraint !== "object" || constraint.type !== "grammar") return undefined;
  const { openai_lark: lark, openai_regex: regex } = constraint.variants;
  const definition = lark ?? regex;
  if (definition === undefined) return undefined;
  if (listOf(parameters.required).length === 1) return { syntax: lark === undefined ? "regex" : "lark", definition };
  throw new UserError(`The tool ${name} has a grammar, so it must have exactly one required argument, a string.`);
}

/** The schema with every object closed; undefined if that would change what it accepts. */
function strictSchema(schema: JsonSchema, { requiresAll, rejectsBounds }: ToolAbilities): JsonSchema | undefined {
  let possible = true;
  const closeEach = (schemas: JsonSchema): JsonSchema =>
    Object.fromEntries(Object.entries(schemas).map(([name, child]) => [name, close(child)]));
  const close = (node: unknown): unknown => {
    if (!isJsonObject(node)) return node;
    if (node.additionalProperties || BEYOND_STRICT.some((keyword) => keyword in node)) possible = false;
    const closed = Object.fromEntries(
      Object.entries(node).filter(([keyword]) => !(rejectsBounds && BOUND.test(keyword))),
    );
    if (node.items) closed.items = close(node.items);
    if (Array.isArray(node.anyOf)) closed.anyOf = node.anyOf.map(close);
    if (isJsonObject(node.$defs)) closed.$defs = closeEach(node.$defs);
    if (node.type !== "object") return closed;
    if (!isJsonObject(node.properties) && node !== schema) possible = false;
    const properties = closeEach(objectOf(node.properties));
    if (!requiresAll) return { ...closed, properties, additionalProperties: false };
    const names = Object.keys(properties);
    for (const name of names.filter((name) => !listOf(node.required).includes(name))) {
      properties[name] = { anyOf: [properties[name], { type: "null" }] };
    }
    return { ...closed, properties, required: names, additionalProperties: false };
  };
  const result = close(schema);
  return possible && isJsonObject(result) ? result : undefined;
}
