import type { Catalog, CatalogEntry } from "./catalog.ts";
import { describeField, fieldsOf } from "./fields.ts";

export function describeWorkflows({ workflows }: Catalog): string {
  const width = Math.max(...workflows.map(({ name }) => name.length));
  return workflows.map((listed) => headline(listed, width)).join("\n");
}

export function describeWorkflow(listed: CatalogEntry): string {
  const section = (title: string, lines: string[]): string[] => (lines.length > 0 ? [title, ...lines] : []);
  const inputs = fieldsOf(listed.definition.inputs).map((field) => `  ${describeField(field)}`);
  const outputs = fieldsOf(listed.definition.outputs).map(({ name, type }) => `  ${name}: ${type}`);
  const file = listed.source ? [`File: ${listed.source}`] : [];
  return [headline(listed), ...file, ...section("Inputs:", inputs), ...section("Outputs:", outputs)].join("\n");
}

function headline({ name, scope, definition }: CatalogEntry, width = 0): string {
  const about = [definition.description, scope !== "builtin" && `(${scope})`].filter(Boolean).join(" ");
  return `${name.padEnd(width)}  ${about}`;
}
