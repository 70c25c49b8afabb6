// Puts a server's questions to the user, one field at a time.

import type { ElicitRequestParams, ElicitResult } from "@modelcontextprotocol/client";
import { Limiter, openBrowser } from "atomic-agent/internal";
import type { ExtensionContext, ExtensionUI } from "atomic-agent/plugin";
import * as z from "zod";
import type { ServerHost } from "../server-host.ts";

const [ANSWER, OPEN, DECLINE] = ["Answer", "Open it", "Decline"];
const [SKIP, DONE] = ["(leave it out)", "(done)"];
const YES_OR_NO = new Map(Object.entries({ Yes: true, No: false }));

type Value = NonNullable<ElicitResult["content"]>[string];
/** What the user made of one field. Undefined is a dismissed dialog. */
type Entry = { value: Value | undefined } | undefined;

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
type Field = z.infer<typeof fieldSchema>;

interface Question {
  ui: ExtensionUI;
  signal: AbortSignal;
  title: string;
  field: Field;
  required: boolean;
}

export function elicitThrough(ctx: ExtensionContext): ServerHost["elicit"] {
  const oneAtATime = new Limiter(1);
  return (server, request, signal) => oneAtATime.run(() => elicit(ctx.ui, server, request, signal));
}

async function elicit(
  ui: ExtensionUI,
  server: string,
  request: ElicitRequestParams,
  signal: AbortSignal,
): Promise<ElicitResult> {
  const title = `MCP server "${server}" asks\n${request.message}`;
  const choice = await (request.mode === "url"
    ? ui.select(`${title}\n${request.url}`, [OPEN, DECLINE], { signal })
    : ui.select(title, [ANSWER, DECLINE], { signal }));
  if (choice === undefined) return { action: "cancel" };
  if (choice === DECLINE) return { action: "decline" };
  if (request.mode === "url") {
    openBrowser(request.url);
    return { action: "accept" };
  }

  const { properties, required = [] } = request.requestedSchema;
  const content: Record<string, Value> = {};
  for (const [name, schema] of Object.entries(properties)) {
    const field = fieldSchema.parse(schema);
    const title = [`${server}: ${field.title ?? name}`, field.description].filter(Boolean).join("\n");
    const entry = await askUntilValid({ ui, signal, title, field, required: required.includes(name) });
    if (!entry) return { action: "cancel" };
    if (entry.value !== undefined) content[name] = entry.value;
  }
  return { action: "accept", content };
}

async function askUntilValid(question: Question): Promise<Entry> {
  const { field, required } = question;
  const rules = z.fromJSONSchema(z.looseObject({}).parse(field));
  let { title } = question;
  while (true) {
    const entry = await ask({ ...question, title });
    if (!entry) return undefined;
    const value = entry.value ?? field.default;
    const problem =
      value === undefined ? required && "It is required" : rules.safeParse(value).error?.issues[0]?.message;
    if (!problem) return { value };
    title = `${question.title}\n${problem}.`;
  }
}

function ask(question: Question): Promise<Entry> {
  const { type, enum: values, enumNames, oneOf, items } = question.field;
  if (type === "boolean") return pickOne(question, YES_OR_NO);
  const titled = (oneOf ?? items?.anyOf)?.map((option): [string, string] => [option.title, option.const]);
  const plain = (values ?? items?.enum)?.map((value, index): [string, string] => [enumNames?.[index] ?? value, value]);
  const options = titled ?? plain;
  if (!options) return typeIn(question);
  return (type === "array" ? pickMany : pickOne)(question, new Map(options));
}

async function typeIn({ ui, signal, title, field }: Question): Promise<Entry> {
  const text = await ui.input(title, field.default?.toString(), { signal });
  if (text === undefined) return undefined;
  if (!text.trim()) return { value: undefined };
  return { value: field.type === "string" ? text : Number(text) };
}

async function pickOne({ ui, signal, title, field, required }: Question, options: Map<string, Value>): Promise<Entry> {
  const isDefault = (label: string): number => Number(options.get(label) === field.default);
  const labels = [...options.keys()].sort((a, b) => isDefault(b) - isDefault(a));
  const canSkip = !required && field.default === undefined;
  const choice = await ui.select(title, canSkip ? [...labels, SKIP] : labels, { signal });
  return choice === undefined ? undefined : { value: options.get(choice) };
}

async function pickMany(
  { ui, signal, title, field, required }: Question,
  options: Map<string, string>,
): Promise<Entry> {
  const chosen = new Set(Array.isArray(field.default) ? field.default : []);
  let row = 0;
  while (true) {
    const rows = new Map([...options].map(([label, value]) => [`[${chosen.has(value) ? "x" : " "}] ${label}`, value]));
    const labels = [DONE, ...rows.keys()];
    const choice = await ui.select(title, labels, { signal, initial: labels[row] });
    if (choice === undefined) return undefined;
    row = labels.indexOf(choice);
    const value = rows.get(choice);
    if (value === undefined) return { value: chosen.size > 0 || required || field.default ? [...chosen] : undefined };
    if (!chosen.delete(value)) chosen.add(value);
  }
}
