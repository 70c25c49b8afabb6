import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { childEnvironment } from "../../platform/environment.ts";
import { UserError } from "../../platform/errors.ts";
import { APP_NAME } from "../../platform/product.ts";
import type { Terminal } from "../terminal/terminal.ts";

const COMMAND_NOT_FOUND = process.platform === "win32" ? 9009 : 127;

/** The text as the user's own editor left it; undefined if that was quit with an error, as by Vim's `:cq`. */
export async function editExternally(
  terminal: Terminal,
  text: string,
  configured?: string,
): Promise<string | undefined> {
  const directory = mkdtempSync(join(tmpdir(), `${APP_NAME}-`));
  const file = join(directory, "prompt.md");
  try {
    writeFileSync(file, text);
    const code = await openInEditor(terminal, file, configured);
    if (code !== 0 || !existsSync(file)) return undefined;
    return (await Bun.file(file).text()).replaceAll("\r\n", "\n").replace(/\n$/, "");
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
}

/** Returns the editor's exit code. */
export async function openInEditor(
  terminal: Pick<Terminal, "lend">,
  file: string,
  configured?: string,
  line?: number,
): Promise<number> {
  const editor = configured || process.env.VISUAL || process.env.EDITOR || platformEditor();
  const code = await terminal.lend(() => run(editor, line ? argumentsAtLine(editor, file, line) : [file]));
  if (code !== COMMAND_NOT_FOUND) return code;
  throw new UserError(`The editor "${editor}" was not found. Set EDITOR, or externalEditor in settings.json.`);
}

function argumentsAtLine(editor: string, file: string, line: number): string[] {
  if (/\b([gmn]?vim?|nano|emacs(client)?|micro|kak)\b/.test(editor)) return [`+${line}`, file];
  if (/\b(code|codium|cursor)\b/.test(editor)) return ["--goto", `${file}:${line}`];
  return [/\b(hx|subl|zed)\b/.test(editor) ? `${file}:${line}` : file];
}

function platformEditor(): string {
  if (process.platform === "win32") return "notepad";
  return Bun.which("nano") ? "nano" : "vi";
}

/** As in git, the editor is a shell command, so that it may have arguments. */
function run(editor: string, args: string[]): Promise<number> {
  const command =
    process.platform === "win32"
      ? ["cmd.exe", "/d", "/s", "/c", `"${editor} "${args.join('" "')}""`]
      : ["sh", "-c", `${editor} "$@"`, "sh", ...args];
  return Bun.spawn(command, {
    stdio: ["inherit", "inherit", "inherit"],
    env: childEnvironment(),
    windowsVerbatimArguments: true,
  }).exited;
}
