// Models, small ones above all, send "3" for 3 and null for "absent". Such mistakes are mended before validation.

import { tryOr } from "../../platform/errors.ts";
import { isJsonObject, type JsonObject } from "../../platform/json-file.ts";
import { argumentMeant, isInert } from "./spellings.ts";

/** References and unions are followed this deep, since a schema may hold itself. */
const MAX_INDIRECTIONS = 8;

interface Rules {
  /** The schema in which `$ref` is looked up. */
  root: JsonObject;
  /** For a validator that would drop unknown keys. Other spellings are renamed, and this is told of the rest. */
  onUnknown?(key: string, known: readonly string[]): void;
}

export function coerce(value: unknown, schema: unknown, rules: Rules): unknown {
  const options = alternativesOf(schema, rules.root);
  const fitting = options.filter((option) => fits(value, option));
  if (fitting.length > 1) return value;
  if (fitting[0]) return coerceParts(value, fitting[0], rules);
  for (const option of options) {
    const converted = convert(value, option);
    if (fits(converted, option)) return coerceParts(converted, option, rules);
  }
  return value;
}

/** The value of JSON text. Anything else is returned as it is. */
export function unquote(value: unknown): unknown {
  return tryOr(() => (typeof value === "string" ? JSON.parse(value) : value), value);
}

/** A union as its members, each with at most one type. */
function alternativesOf(schema: unknown, root: JsonObject, depth = 0): JsonObject[] {
  if (!isJsonObject(schema) || depth > MAX_INDIRECTIONS) return [{}];
  const { type, $ref, anyOf, oneOf, allOf } = schema;
  if (Array.isArray(type)) return type.map((each) => ({ ...schema, type: each }));
  const wrapped = Array.isArray(allOf) && allOf.length === 1 ? allOf : undefined;
  const members = typeof $ref === "string" ? [lookUp($ref, root)] : (anyOf ?? oneOf ?? wrapped);
  if (type !== undefined || !Array.isArray(members)) return [schema];
  return members.flatMap((member) => alternativesOf(member, root, depth + 1));
}

function lookUp(reference: string, root: JsonObject): unknown {
  const [document, ...keys] = reference.split("/");
  return keys.reduce<unknown>((node, key) => isJsonObject(node) && node[key], document === "#" && root);
}

function fits(value: unknown, { type }: JsonObject): boolean {
  switch (type) {
    case undefined:
      return true;
    case "null":
      return value === null;
    case "integer":
      return Number.isInteger(value);
    case "array":
      return Array.isArray(value);
    case "object":
      return isJsonObject(value);
    default:
      return typeof value === type;
  }
}

function convert(value: unknown, schema: JsonObject): unknown {
  if (value === null || value === undefined) return value;
  if (schema.type === "string") return typeof value === "object" ? value : String(value);
  // Models that think in Python write True and False.
  const parsed = unquote(schema.type === "boolean" ? String(value).toLowerCase() : value);
  if (fits(parsed, schema)) return parsed;
  return schema.type === "array" ? [value] : value;
}

function coerceParts(value: unknown, schema: JsonObject, rules: Rules): unknown {
  if (Array.isArray(value)) return value.map((item) => coerce(item, schema.items, rules));
  if (!isJsonObject(value)) return value;
  const { required, additionalProperties } = schema;
  const properties = isJsonObject(schema.properties) ? schema.properties : {};
  const isClosed = rules.onUnknown && schema.type === "object" && !additionalProperties;
  const entries = Object.entries(isClosed ? respell(value, Object.keys(properties), rules) : value);
  const standsForAbsent = (key: string, item: unknown): boolean => {
    if (item !== null || !properties[key] || (Array.isArray(required) && required.includes(key))) return false;
    return !alternativesOf(properties[key], rules.root).some(({ type }) => type === "null");
  };
  return Object.fromEntries(
    entries
      .filter(([key, item]) => !standsForAbsent(key, item))
      .map(([key, item]) => [key, coerce(item, properties[key] ?? additionalProperties, rules)]),
  );
}

function respell(value: JsonObject, names: readonly string[], { onUnknown }: Rules): JsonObject {
  const known = Object.fromEntries(Object.entries(value).filter(([key]) => names.includes(key)));
  for (const [key, item] of Object.entries(value).filter(([key]) => !names.includes(key))) {
    const name = argumentMeant(key, names);
    if (name && Bun.deepEquals(known[name] ?? item, item)) known[name] = item;
    else if (!isInert(key, item)) onUnknown?.(key, names);
  }
  return known;
}
