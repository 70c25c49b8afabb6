import { sanitizeLine } from "../../render/sanitize.ts";

const EXCERPT_CHARACTERS = 400;

/** The start of a message, as one line for a list. */
export function excerpt(text: string): string {
  return sanitizeLine(text.slice(0, EXCERPT_CHARACTERS)).replace(/\s+/g, " ").trim();
}
