// Models, small ones above all, send "3" for 3 and null for "absent". Such slips are mended before validation.

import { isJsonObject, type JsonObject } from "../../../platform/json-file.ts";

export function coerce(value: unknown, schema: unknown): unknown {
  if (!isJsonObject(schema)) return value;
  const options = alternativesOf(schema);
  const fitting = options.filter((option) => fits(value, option));
  if (fitting.length > 1) return value;
  if (fitting[0]) return coerceParts(value, fitting[0]);
  for (const option of options) {
    const converted = convert(value, option);
    if (fits(converted, option)) return coerceParts(converted, option);
  }
  return value;
}

/** A union as its members, each with at most one type. */
function alternativesOf(schema: JsonObject): JsonObject[] {
  if (Array.isArray(schema.type)) return schema.type.map((type) => ({ ...schema, type }));
  const members = schema.anyOf ?? schema.oneOf;
  if (schema.type !== undefined || !Array.isArray(members)) return [schema];
  return members.filter(isJsonObject).flatMap(alternativesOf);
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
  const parsed = typeof value === "string" ? parseJson(value) : value;
  if (fits(parsed, schema)) return parsed;
  return schema.type === "array" ? [value] : value;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function coerceParts(value: unknown, schema: JsonObject): unknown {
  if (Array.isArray(value)) return value.map((item) => coerce(item, schema.items));
  const { properties, required } = schema;
  if (!isJsonObject(value) || !isJsonObject(properties)) return value;
  const standsForAbsent = (key: string, item: unknown): boolean => {
    const property = properties[key];
    if (item !== null || !isJsonObject(property) || (Array.isArray(required) && required.includes(key))) return false;
    return !alternativesOf(property).some(({ type }) => type === "null");
  };
  const present = Object.entries(value).filter(([key, item]) => !standsForAbsent(key, item));
  return Object.fromEntries(present.map(([key, item]) => [key, coerce(item, properties[key])]));
}
