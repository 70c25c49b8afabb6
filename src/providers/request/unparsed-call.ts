import type { ToolDeclaration } from "../messages.ts";

const CODE = /^(`{3,}|~{3,}).*?^\1|`[^`\n]+`/gms;
/** How the chat templates of open models begin a call. */
const CALL_MARKER =
  /<(?:\w+:)?(?:tool_?calls?|function_calls)>|<function=|<(?:\S{1,8})?invoke name=|\[TOOL_CALLS\]|<[|｜](?:tool[_▁]calls?|python_tag)|\bto=functions\./;
/** The name follows a marker within this many characters. */
const NAME_REACH = 120;
const BARE_CALL = /^(?:```(?:json)?\s*)?\[?\s*\{\s*"name"\s*:\s*"([\w-]+)"\s*,\s*"(?:arguments|parameters)"\s*:/;

/** Whether an answer's text is a call of one of `tools`. A call that it only quotes, as code, is not. */
export function isUnparsedCall(text: string, tools: readonly ToolDeclaration[]): boolean {
  const isTool = (word: string | undefined): boolean =>
    tools.some(({ name }) => name === word?.toLowerCase() || name === word);
  if (isTool(BARE_CALL.exec(text.trim())?.[1]) && /[}\]]\s*(```)?$/.test(text.trimEnd())) return true;
  if (!CALL_MARKER.test(text)) return false;
  const prose = text.replace(CODE, "");
  const start = prose.search(CALL_MARKER);
  // A sentence that mentions a marker has a space after it, where a call has a name, a bracket or a new line.
  const call = start < 0 ? "" : prose.slice(start, start + NAME_REACH);
  return !/^\S+ [a-z]+ /.test(call) && call.split(/[^\w-]+/).some(isTool);
}
