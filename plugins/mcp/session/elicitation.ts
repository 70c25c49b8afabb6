// Puts a server's questions to the user, one field at a time.

import type { ElicitRequestFormParams, ElicitResult } from "@modelcontextprotocol/client";
import { Limiter, openBrowser } from "atomic-agent/internal";
import type { ExtensionContext } from "atomic-agent/plugin";
import * as z from "zod";
import type { ServerHost } from "../server-host.ts";

const [ANSWER, OPEN, DECLINE] = ["Answer", "Open it", "Decline"];
const [SKIP, DONE] = ["(leave it out)", "(done)"];
const DISMISSED = Symbol("dismissed");

type Value = NonNullable<ElicitResult["content"]>[string];
/** Undefined if the user leaves the field out. */
type Answer = Value | typeof DISMISSED | undefined;
type Form = ElicitRequestFormParams["requestedSchema"];
type Dialogs = { ui: ExtensionContext["ui"]; signal: AbortSignal };

const titledOptions = z.array(z.object({ const: z.string(), title: z.string() })).optional();
const plainOptions = z.array(z.string()).optional();
const fieldSchema = z.looseObject({
  type: z.enum(["string", "number", "integer", "boolean", "array"]),
  title: z.string().optional(),
  description: z.string().optional(),
  default: z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]).optional(),
  enum: plainOptions,
  enumNames: plainOptions,
  oneOf: titledOptions,
  items: z.looseObject({ enum: plainOptions, anyOf: titledOptions }).optional(),
});
type Field = z.infer<typeof fieldSchema> & { isRequired: boolean };

export function elicitThrough(ctx: ExtensionContext): ServerHost["elicit"] {
  const oneAtATime = new Limiter(1);
  return (server, request, signal) =>
    oneAtATime.run(async () => {
      const title = `MCP server "${server}" asks\n${request.message}`;
      const [question, agree] = request.mode === "url" ? [`${title}\n${request.url}`, OPEN] : [title, ANSWER];
      const choice = await ctx.ui.select(question, [agree, DECLINE], { signal });
      if (choice !== agree) return { action: choice === undefined ? "cancel" : "decline" };
      if (request.mode !== "url") return fillForm(server, request.requestedSchema, { ui: ctx.ui, signal });
      openBrowser(request.url);
      return { action: "accept" };
    });
}

async function fillForm(server: string, { properties, required }: Form, dialogs: Dialogs): Promise<ElicitResult> {
  const content: Record<string, Value> = {};
  for (const [name, schema] of Object.entries(properties)) {
    const field = { ...fieldSchema.parse(schema), isRequired: required?.includes(name) === true };
    const title = [`${server}: ${field.title ?? name}`, field.description].filter(Boolean).join("\n");
    const rules = z.fromJSONSchema(z.looseObject({}).parse(schema));
    for (let remark = ""; ; ) {
      const value = (await ask(title + remark, field, dialogs)) ?? field.default;
      if (value === DISMISSED) return { action: "cancel" };
      if (value === undefined && !field.isRequired) break;
      const problem = value === undefined ? "It is required" : rules.safeParse(value).error?.issues[0]?.message;
      remark = `\n${problem}.`;
      if (problem || value === undefined) continue;
      content[name] = value;
      break;
    }
  }
  return { action: "accept", content };
}

async function ask(title: string, field: Field, { ui, signal }: Dialogs): Promise<Answer> {
  const options = optionsOf(field);
  if (!options) {
    const text = await ui.input(title, field.default?.toString(), { signal });
    if (!text?.trim()) return text === undefined ? DISMISSED : undefined;
    return field.type === "string" ? text : Number(text);
  }
  if (field.type !== "array") {
    const isDefault = (label: string): number => Number(options.get(label) === field.default);
    const labels = [...options.keys()].sort((a, b) => isDefault(b) - isDefault(a));
    if (!field.isRequired && field.default === undefined) labels.push(SKIP);
    const choice = await ui.select(title, labels, { signal });
    return choice === undefined ? DISMISSED : options.get(choice);
  }
  const chosen = new Set(Array.isArray(field.default) ? field.default : []);
  for (let row = 0; ; ) {
    const labels = [DONE, ...[...options].map(([label, value]) => `[${chosen.has(`${value}`) ? "x" : " "}] ${label}`)];
    const choice = await ui.select(title, labels, { signal, initial: labels[row] });
    if (choice === undefined) return DISMISSED;
    row = labels.indexOf(choice);
    if (row <= 0) return chosen.size > 0 || field.isRequired || field.default ? [...chosen] : undefined;
    const value = `${[...options.values()][row - 1]}`;
    if (!chosen.delete(value)) chosen.add(value);
  }
}

/** The values to choose from, by their labels. */
function optionsOf({ type, enum: values, enumNames, oneOf, items }: Field): Map<string, Value> | undefined {
  if (type === "boolean") return new Map(Object.entries({ Yes: true, No: false }));
  const titled = (oneOf ?? items?.anyOf)?.map((option): [string, string] => [option.title, option.const]);
  const plain = (values ?? items?.enum)?.map((value, index): [string, string] => [enumNames?.[index] ?? value, value]);
  return (titled ?? plain) && new Map(titled ?? plain);
}
