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
  const editor = configured || process.env.VISUAL || process.env.EDITOR || platformEditor();
  const directory = mkdtempSync(join(tmpdir(), `${APP_NAME}-`));
  const file = join(directory, "prompt.md");
  try {
    writeFileSync(file, text);
    const code = await terminal.lend(() => run(editor, file));
    if (code === COMMAND_NOT_FOUND) {
      throw new UserError(`The editor "${editor}" was not found. Set EDITOR, or externalEditor in settings.json.`);
    }
    if (code !== 0 || !existsSync(file)) return undefined;
    return (await Bun.file(file).text()).replaceAll("\r\n", "\n").replace(/\n$/, "");
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
}

function platformEditor(): string {
  if (process.platform === "win32") return "notepad";
  return Bun.which("nano") ? "nano" : "vi";
}

/** As in git, the editor is a shell command, so that it may have arguments. */
function run(editor: string, file: string): Promise<number> {
  const command =
    process.platform === "win32"
      ? ["cmd.exe", "/d", "/s", "/c", `"${editor} "${file}""`]
      : ["sh", "-c", `${editor} "$1"`, "sh", file];
  return Bun.spawn(command, {
    stdio: ["inherit", "inherit", "inherit"],
    env: childEnvironment(),
    windowsVerbatimArguments: true,
  }).exited;
}
