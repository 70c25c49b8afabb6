import { CODE_BLOCK, fillTemplate, mentionedFiles, readPromptFile, splitArguments, tryOr } from "atomic-agent/internal";
import {
  canonicalPath,
  type ExtensionAPI,
  type ExtensionContext,
  isInside,
  messageOf,
  parseFrontmatter,
} from "atomic-agent/plugin";

const COMMAND_TIMEOUT_MS = 120_000;
/** A block that opens with ```! or a span after a `!`. */
const SHELL = new RegExp(`${/^```!\n([\s\S]*?)^```$/.source}|${/(?<=^|\s)!`([^`\n]+)`/.source}`, "gm");
/** The last part is a numbered argument. The others pass over code blocks and awk's programs. */
const NUMBERED = new RegExp(`${CODE_BLOCK.source}|${/'[^'\n]*\{[^'\n]*'|(?<!\\)\$(\d)(?![.,]?\d)/.source}`, "gm");

export async function expandCommand(
  path: string,
  typed: string,
  pi: ExtensionAPI,
  ctx: ExtensionContext,
): Promise<string> {
  const commands: string[] = [];
  // Commands are set aside, so that neither the arguments nor their output are read as part of the template.
  const template = countingFromOne(parseFrontmatter(readPromptFile(path) ?? "").body).replace(
    SHELL,
    (_whole, block, span) => `\0${commands.push(block ?? span) - 1}\0`,
  );
  const filled = fillTemplate(template, typed);
  const outputs: string[] = [];
  for (const command of commands) {
    const query: { command: string; denial?: Promise<string | undefined> } = { command };
    pi.events.emit("permissions:query", query);
    const denial = await query.denial;
    outputs.push(denial ? `(\`${command}\` was not run. ${denial})` : await outputOf(command, typed, ctx));
  }
  // Any other file stays a name, for the model to read.
  const attachments = [...mentionedFiles(filled, ctx.cwd)].flatMap(([name, file]) => {
    const mayAttach = isInside(canonicalPath(ctx.cwd), canonicalPath(file)) && !ctx.isPathHidden(file);
    const text = mayAttach && tryOr(() => readPromptFile(file));
    return text ? `<file name=${JSON.stringify(name)}>\n${text.trimEnd()}\n</file>` : [];
  });
  const prompt = filled.replace(/\0(\d+)\0/g, (whole, index) => outputs[index] ?? whole);
  return [prompt, ...attachments].join("\n\n");
}

/** Claude Code once counted from `$1`, and now counts from `$0`. Commands of both ages are in use. */
function countingFromOne(body: string): string {
  if (!body.matchAll(NUMBERED).some(([whole]) => whole === "$0")) return body;
  return body.replace(NUMBERED, (whole, _fence, digit) => (digit ? `\${${Number(digit) + 1}}` : whole));
}

/** The arguments reach the shell as its own parameters, so they stay text. */
async function outputOf(command: string, typed: string, ctx: ExtensionContext): Promise<string> {
  const quote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
  const parameters = `ARGUMENTS=${quote(typed)}; set -- ${splitArguments(typed).map(quote).join(" ")}\n`;
  const script = command.replace(/\$ARGUMENTS\[(\d+)\]/g, (_whole, index) => `\${${Number(index) + 1}}`);
  try {
    const signal = AbortSignal.timeout(COMMAND_TIMEOUT_MS);
    const { output, exitCode } = await ctx.runCommand((script.includes("$") ? parameters : "") + script, { signal });
    return exitCode === 0 ? output.trimEnd() : `${output}(\`${command}\` failed)`;
  } catch (error) {
    return `(\`${command}\` could not be run: ${messageOf(error)})`;
  }
}
