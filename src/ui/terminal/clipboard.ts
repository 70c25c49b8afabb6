import { childEnvironment } from "../../platform/environment.ts";
import { UserError } from "../../platform/errors.ts";
import type { Terminal } from "./terminal.ts";

const PROGRAM_TIMEOUT_MS = 5000;
/** Terminals cut or drop a longer OSC 52 sequence without a word. */
const MAX_OSC52_BYTES = 750_000;

interface ClipboardPrograms {
  usable: boolean;
  copy: string[];
  paste: string[];
  /** Prints the clipboard's picture as PNG. */
  pasteImage?: string[];
}

function powershell(script: string): string[] {
  const utf8 = "[Console]::InputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new()";
  return ["powershell.exe", "-NoProfile", "-STA", "-Command", `${utf8}; ${script}`];
}

const MAC_IMAGE = [
  'ObjC.import("AppKit")',
  "const image = $.NSImage.alloc.initWithPasteboard($.NSPasteboard.generalPasteboard)",
  "const png = $.NSBitmapImageRep.imageRepWithData(image.TIFFRepresentation).representationUsingTypeProperties(4, $())",
  "$.NSFileHandle.fileHandleWithStandardOutput.writeData(png)",
].join(";");

const WINDOWS_IMAGE = [
  "Add-Type -AssemblyName System.Windows.Forms, System.Drawing",
  "$png = [IO.MemoryStream]::new()",
  "[Windows.Forms.Clipboard]::GetImage().Save($png, [Drawing.Imaging.ImageFormat]::Png)",
  "$png.WriteTo([Console]::OpenStandardOutput())",
].join("; ");

/** The programs that reach this machine's clipboard, best first. */
function clipboardPrograms(): ClipboardPrograms[] {
  const { env, platform } = process;
  const xclip = ["xclip", "-selection", "clipboard"];
  const all: ClipboardPrograms[] = [
    {
      usable: platform === "darwin" && !env.SSH_TTY,
      copy: ["pbcopy"],
      paste: ["pbpaste"],
      pasteImage: ["osascript", "-l", "JavaScript", "-e", MAC_IMAGE],
    },
    {
      usable: (platform === "win32" || Boolean(env.WSL_DISTRO_NAME)) && !env.SSH_TTY,
      copy: powershell("Set-Clipboard -Value ([Console]::In.ReadToEnd())"),
      paste: powershell("[Console]::Write((Get-Clipboard -Raw))"),
      pasteImage: powershell(WINDOWS_IMAGE),
    },
    {
      usable: Boolean(env.WAYLAND_DISPLAY),
      copy: ["wl-copy"],
      paste: ["wl-paste", "--no-newline", "--type", "text"],
      pasteImage: ["wl-paste", "--type", "image/png"],
    },
    {
      usable: Boolean(env.DISPLAY),
      copy: xclip,
      paste: [...xclip, "-out"],
      pasteImage: [...xclip, "-out", "-target", "image/png"],
    },
    { usable: Boolean(env.DISPLAY), copy: ["xsel", "--clipboard", "--input"], paste: ["xsel", "--clipboard"] },
    { usable: Boolean(env.TERMUX_VERSION), copy: ["termux-clipboard-set"], paste: ["termux-clipboard-get"] },
    // By default tmux ignores a program's OSC 52, but will send its own.
    { usable: Boolean(env.TMUX), copy: ["tmux", "load-buffer", "-w", "-"], paste: ["tmux", "save-buffer", "-"] },
  ];
  return all.filter(({ usable }) => usable);
}

/** Copies through the terminal (OSC 52, which works over SSH) and through this machine's clipboard, if it has one. */
export async function copyText(terminal: Pick<Terminal, "write">, text: string): Promise<void> {
  const bytes = Buffer.from(text);
  const fits = bytes.length <= MAX_OSC52_BYTES;
  if (fits) terminal.write(`\x1b]52;c;${bytes.toString("base64")}\x07`);
  for (const { copy } of clipboardPrograms()) if (await run(copy, bytes)) return;
  if (!fits)
    throw new UserError("That is too much for the terminal's clipboard (750 KB). Select less, or use /export.");
}

export async function readClipboardText(): Promise<string | undefined> {
  for (const { paste } of clipboardPrograms()) {
    const bytes = await run(paste);
    if (bytes?.length) return new TextDecoder().decode(bytes);
  }
  return undefined;
}

export async function readClipboardImage(): Promise<Uint8Array | undefined> {
  for (const { pasteImage } of clipboardPrograms()) {
    const bytes = pasteImage && (await run(pasteImage));
    // Asked for a picture, xclip answers with the text if that is all there is.
    if (bytes && Buffer.from(bytes.subarray(1, 4)).toString() === "PNG") return bytes;
  }
  return undefined;
}

/** What the program printed; undefined if it is not installed or failed. */
async function run(command: string[], input?: Uint8Array): Promise<Uint8Array | undefined> {
  if (!Bun.which(command[0] ?? "")) return undefined;
  const child = Bun.spawn(command, {
    env: childEnvironment(process.platform === "darwin" ? { LC_CTYPE: "UTF-8" } : {}),
    stdin: input ?? "ignore",
    // A copying program stays behind to serve the clipboard, and would hold a pipe open.
    stdout: input ? "ignore" : "pipe",
    stderr: "ignore",
    timeout: PROGRAM_TIMEOUT_MS,
  });
  const [bytes, code] = await Promise.all([new Response(child.stdout).bytes(), child.exited]);
  return code === 0 ? bytes : undefined;
}
