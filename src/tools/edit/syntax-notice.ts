// Tells the model at once that a change broke a file's syntax, which it would otherwise learn from a later command.

import { DECLARATIONS, firstError } from "../hashline/syntax.ts";
import { grammarOf } from "../syntax/grammars.ts";
import type { ToolSession } from "../tool-session.ts";
import type { TextVersions } from "./change-details.ts";

/** A larger file is generated or data, and parsing it would take seconds. */
const MAX_CHECKED_CHARS = 2 * 1024 ** 2;

/** Nothing is said of a file that did not parse before either, such as a template, unless this session broke it. */
export async function syntaxNotice(
  { name, before, after }: TextVersions,
  session: ToolSession,
): Promise<string | undefined> {
  const wasBroken = session.brokenFiles.delete(name);
  if (after.length > MAX_CHECKED_CHARS || (!before && isInexact(name))) return undefined;
  const error = await firstError(name, after);
  if (!error || (before && !wasBroken && (await firstError(name, before)))) return undefined;
  session.brokenFiles.add(name);
  return `Warning: saved, but with a syntax error: ${error}`;
}

/** These grammars reject much valid code, such as macros, so an error means something only in a file that had none. */
function isInexact(name: string): boolean {
  return DECLARATIONS.test(name) || ["cpp", "bash", "css"].includes(grammarOf(name) ?? "");
}
