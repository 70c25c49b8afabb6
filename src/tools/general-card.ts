// The card of a tool that has none of its own, such as an MCP server's.

import { parseKeepingDigits } from "../platform/big-integers.ts";
import { isJsonObject } from "../platform/json-file.ts";
import { type Card, FOLDED_OUTPUT_LINES } from "./card.ts";
import { withoutTags } from "./hashline/header.ts";

const MAX_JSON_LENGTH = 200_000;
/** Arguments whose value needs no label. */
const SELF_EVIDENT = new Set(["action", "agent", "task", "workflow", "path", "symbol", "pattern", "query", "url"]);
const UUID = /\b([\da-f]{8})(?:-[\da-f]{4}){3}-[\da-f]{12}\b/g;

export const generalCard: Card = {
  subject({ args }) {
    const entries = Object.entries(args);
    const isBare = (name: string): boolean => entries.length === 1 || SELF_EVIDENT.has(name);
    return entries.map(([name, value]) => (isBare(name) ? "" : `${name}: `) + spell(value)).join(" · ");
  },
  body({ output }, isOpen) {
    const text = withoutTags(asOutline(output));
    return { type: "text", text: isOpen ? text : text.replace(UUID, "$1…"), folded: FOLDED_OUTPUT_LINES };
  },
};

function spell(value: unknown): string {
  if (Array.isArray(value)) return value.map(spell).join(", ");
  if (!isJsonObject(value)) return String(value);
  const fields = Object.entries(value).map(([name, field]) => `${name}: ${spell(field)}`);
  return `(${fields.join(", ")})`;
}

/** JSON as indented lines. Other text is left as it is. */
function asOutline(output: string): string {
  if (!/^[[{]/.test(output) || output.length > MAX_JSON_LENGTH) return output;
  try {
    return Bun.YAML.stringify(parseKeepingDigits(output), null, 2);
  } catch {
    return output;
  }
}
