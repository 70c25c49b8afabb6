// Tools come from extensions and MCP servers too, and one schema that is refused fails every request.

import { isJsonObject, listOf, objectOf } from "../../platform/json-file.ts";
import type { JsonSchema, ToolDeclaration } from "../messages.ts";

export function repairTool(tool: ToolDeclaration): ToolDeclaration {
  return { ...tool, description: tool.description.toWellFormed(), parameters: asPlainObject(tool.parameters) };
}

/**
 * Vendors take only an object with properties at the root, and no choice of several. So a choice becomes one object
 * that has every branch's properties. A call is still checked against the tool's own schema.
 */
function asPlainObject(schema: JsonSchema): JsonSchema {
  if (schema.type === "object" && schema.properties && !(schema.allOf || schema.anyOf || schema.oneOf)) return schema;
  const { allOf, anyOf, oneOf, ...root } = schema;
  const parts = [root, ...branchesOf(allOf)];
  const choices = [...branchesOf(anyOf), ...branchesOf(oneOf)];
  const requiredBy = (branch: JsonSchema): unknown[] => listOf(branch.required);
  const common = choices.flatMap(requiredBy).filter((name) => choices.every((one) => requiredBy(one).includes(name)));
  const required = [...new Set([...parts.flatMap(requiredBy), ...common])];
  const properties = mergeProperties([...parts, ...choices]);
  return { ...root, type: "object", properties, ...(required.length > 0 && { required }) };
}

function branchesOf(list: unknown): JsonSchema[] {
  return listOf(list).filter(isJsonObject).map(asPlainObject);
}

/** A property that the branches describe differently, such as the one that tells them apart, may be any of those. */
function mergeProperties(schemas: JsonSchema[]): JsonSchema {
  const forms = new Map<string, unknown[]>();
  for (const { properties } of schemas) {
    for (const [name, form] of Object.entries(objectOf(properties))) {
      const known = forms.getOrInsert(name, []);
      if (!known.some((other) => Bun.deepEquals(other, form))) known.push(form);
    }
  }
  return Object.fromEntries([...forms].map(([name, anyOf]) => [name, anyOf.length > 1 ? { anyOf } : anyOf[0]]));
}
