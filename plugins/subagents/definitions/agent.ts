// An agent's definition: the front matter of its Markdown file, and the prompt after it.

import { parse } from "node:path";
import { describeIssues, THINKING_LEVELS } from "atomic-agent/internal";
import { type JsonObject, UserError } from "atomic-agent/plugin";
import * as z from "zod";
import { withOwnRestrictions } from "./restrictions.ts";

const text = z.string().trim().min(1);
const word = z.string().trim().toLowerCase();
const flag = z.union([z.boolean(), z.stringbool()], { error: "expected true or false" });
/** A key with nothing after it is an empty list, and `false` takes a list away. */
const list = z
  .union([z.array(z.string()), z.string(), z.null(), z.literal(false)], { error: "expected a list of names" })
  .transform((value) => (typeof value === "string" ? value.split(",") : value || []))
  .transform((items) => items.map((item) => item.trim()).filter(Boolean));

/** What a file may say, and what the settings may say in its place. */
export const AgentConfig = z
  .object({
    tools: list,
    disallowedTools: list,
    model: text.nullable().transform((model) => (model === null || model === "inherit" ? undefined : model)),
    fallbackModels: list,
    thinking: z.union([z.literal(false).transform(() => "off" as const), word.pipe(z.enum(THINKING_LEVELS))], {
      error: `expected one of ${THINKING_LEVELS.join(", ")}`,
    }),
    systemPromptMode: word.pipe(z.enum(["replace", "append"])),
    inheritProjectContext: flag,
    inheritSkills: flag,
    skills: list,
    extensions: list,
    defaultContext: word.pipe(z.enum(["fresh", "fork"])),
    output: z.union([text, z.literal(false).transform(() => undefined)], { error: "expected a file's name" }),
    defaultReads: list,
  })
  .partial();

const Header = AgentConfig.extend({ name: text, description: text, package: text.optional() });
/** Left blank, these allow nothing. Any other blank key is as good as absent. */
const ALLOWLISTS = ["tools", "extensions"];
const KEYS = new Map(Object.keys(Header.shape).map((key) => [foldKey(key), key]));

type AgentScope = "builtin" | "user" | "project";

export interface Agent extends z.output<typeof AgentConfig> {
  name: string;
  description: string;
  systemPrompt: string;
  scope: AgentScope;
  path?: string;
}

export function parseAgent(
  file: { frontmatter: JsonObject; body: string },
  origin: Pick<Agent, "scope" | "path">,
): { agent: Agent; unsupported: string[] } {
  const folded = Object.fromEntries(Object.entries(file.frontmatter).map(([key, value]) => [foldKey(key), value]));
  const fields = Object.entries(withOwnRestrictions(folded)).map(
    ([key, value]) => [KEYS.get(key) ?? key, value] as const,
  );
  const given = fields.filter(([key, value]) => (value !== null && value !== "") || ALLOWLISTS.includes(key));
  const parsed = Header.safeParse({ name: origin.path && parse(origin.path).name, ...Object.fromEntries(given) });
  if (!parsed.success) throw new UserError(`Invalid front matter (${describeIssues(parsed.error)}). Correct it.`);
  const { package: owner, name, ...config } = parsed.data;
  return {
    agent: { ...config, ...origin, name: owner ? `${owner}.${name}` : name, systemPrompt: file.body },
    unsupported: Object.keys(file.frontmatter).filter((key) =>
      fields.some(([name]) => name === foldKey(key) && !KEYS.has(name)),
    ),
  };
}

/** `Tools`, and `fallback-models`, mean what they look like. A limit on tools must not be lost to its spelling. */
function foldKey(key: string): string {
  return key.toLowerCase().replace(/[-_]/g, "");
}
