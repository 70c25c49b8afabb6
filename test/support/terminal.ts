// The agent in a pseudo-terminal, drawn into a real emulator.

import { Terminal as Emulator } from "@xterm/headless";
import { until, type Workspace } from "./workspace.ts";

export interface TerminalOptions {
  columns?: number;
  rows?: number;
  env?: Record<string, string>;
  /** The background that the terminal reports when asked, such as `ffff/ffff/ffff`. */
  background?: string;
  /** Runs this instead of the agent. */
  command?: string[];
}

const [BEGIN_UPDATE, END_UPDATE] = ["\x1b[?2026h", "\x1b[?2026l"];
const LETTER_KEYS: Record<string, string> = { up: "A", down: "B", right: "C", left: "D", end: "F", home: "H" };
const TILDE_KEYS: Record<string, number> = { insert: 2, delete: 3, pageUp: 5, pageDown: 6 };
const CHARACTER_KEYS: Record<string, string> = {
  enter: "\r",
  tab: "\t",
  escape: "\x1b",
  backspace: "\x7f",
  space: " ",
};

/** A key as a terminal sends it. Where the legacy form is ambiguous (Escape, Enter) or missing, it is Kitty's. */
function encodeKey(key: string): string {
  const base = key.match(/[^+]+$|\+$/)![0];
  const has = (modifier: string) => key.slice(0, -base.length).includes(modifier);
  const mask = 1 + (has("shift") ? 1 : 0) + (has("alt") ? 2 : 0) + (has("ctrl") ? 4 : 0) + (has("super") ? 8 : 0);
  if (base in LETTER_KEYS) return `\x1b[${mask > 1 ? `1;${mask}` : ""}${LETTER_KEYS[base]}`;
  if (base in TILDE_KEYS) return `\x1b[${TILDE_KEYS[base]}${mask > 1 ? `;${mask}` : ""}~`;
  if (key === "shift+tab") return "\x1b[Z";
  const character = CHARACTER_KEYS[base] ?? base;
  // Keys that a test sends one after another share a read, in which a bare CR would look like part of a paste.
  if (mask === 1) return base === "escape" || base === "enter" ? `\x1b[${character.charCodeAt(0)}u` : character;
  if (mask === 2 && /^[a-z]$/.test(base)) return base.toUpperCase();
  if (mask === 5 && /^[a-gk-ln-z]$/.test(base)) return String.fromCharCode(base.charCodeAt(0) - 96);
  return `\x1b[${character.codePointAt(0)};${mask}u`;
}

export class TestTerminal {
  readonly emulator: Emulator;
  readonly child: Bun.Subprocess;
  /** The exit code, once all that the agent wrote has been drawn. */
  readonly exited: Promise<number>;
  /** Everything that the agent has written. */
  output = "";
  title = "";
  /** What was last copied through OSC 52. */
  clipboard: string | undefined;

  constructor(workspace: Workspace, args: string[] = [], options: TerminalOptions = {}) {
    const { columns: cols = 100, rows = 30, background } = options;
    this.emulator = new Emulator({ cols, rows, allowProposedApi: true, scrollback: 10_000 });
    this.emulator.onData((reply) => this.type(reply));
    this.emulator.onTitleChange((title) => {
      this.title = title;
    });
    this.emulator.parser.registerOscHandler(52, (data) => {
      this.clipboard = Buffer.from(data.split(";")[1]!, "base64").toString();
      return true;
    });
    this.emulator.parser.registerOscHandler(11, () => {
      if (background) this.type(`\x1b]11;rgb:${background}\x07`);
      return true;
    });

    const decoder = new TextDecoder();
    let held = "";
    const closed = Promise.withResolvers<void>();
    const data = (_terminal: Bun.Terminal, bytes: Uint8Array) => {
      const text = decoder.decode(bytes, { stream: true });
      this.output += text;
      // As a terminal does, it holds a synchronized update until it is whole, so no test sees half a frame.
      held += text;
      const begun = held.lastIndexOf(BEGIN_UPDATE);
      const whole = begun > held.lastIndexOf(END_UPDATE) ? begun : held.length;
      this.emulator.write(held.slice(0, whole));
      held = held.slice(whole);
    };
    this.child = Bun.spawn([...(options.command ?? workspace.agent), ...args], {
      cwd: workspace.project,
      env: { ...workspace.env, ...options.env },
      terminal: { cols, rows, data, exit: () => closed.resolve() },
    });
    this.exited = this.child.exited.then(async (code) => {
      await closed.promise;
      await new Promise<void>((resolve) => this.emulator.write("", resolve));
      return code;
    });
    workspace.onDispose(() => {
      this.child.kill("SIGKILL");
      this.child.terminal?.close();
    });
  }

  /** The visible rows, without trailing spaces. */
  rows(): string[] {
    return this.#lines(this.emulator.buffer.active.baseY, this.emulator.rows);
  }

  screen(): string {
    return this.rows().join("\n");
  }

  /** The visible rows and those that have scrolled off the top. */
  scrollback(): string {
    return this.#lines(0, this.emulator.buffer.active.length).join("\n");
  }

  get cursor(): { x: number; y: number } {
    const { cursorX, cursorY } = this.emulator.buffer.active;
    return { x: cursorX, y: cursorY };
  }

  /** The cell at which `text` starts, in its lowest occurrence. */
  locate(text: string): { x: number; y: number } {
    const rows = this.rows();
    const y = rows.findLastIndex((row) => row.includes(text));
    if (y < 0) throw new Error(`${JSON.stringify(text)} is not on the screen:\n${this.screen()}`);
    return { x: Bun.stringWidth(rows[y]!.slice(0, rows[y]!.indexOf(text))), y };
  }

  /** The first cell of `text`, for its colours and attributes. */
  cellOf(text: string) {
    const { x, y } = this.locate(text);
    const buffer = this.emulator.buffer.active;
    return buffer.getLine(buffer.baseY + y)!.getCell(x)!;
  }

  /** Waits for a condition, and shows the screen if it never comes. */
  async until<T>(what: string, probe: () => T, timeoutMs?: number): Promise<NonNullable<T>> {
    try {
      return await until(what, probe, timeoutMs);
    } catch (error) {
      throw new Error(`${error}; the screen:\n${this.screen()}`);
    }
  }

  async shows(text: string | RegExp, timeoutMs?: number): Promise<void> {
    await this.until(`${text} to show`, () => this.#has(text), timeoutMs);
  }

  async hides(text: string | RegExp, timeoutMs?: number): Promise<void> {
    await this.until(`${text} to go`, () => !this.#has(text), timeoutMs);
  }

  ready(): Promise<void> {
    return this.shows("scripted-1");
  }

  type(text: string): void {
    if (!this.child.terminal!.closed) this.child.terminal!.write(text);
  }

  press(...keys: string[]): void {
    this.type(keys.map(encodeKey).join(""));
  }

  paste(text: string): void {
    this.type(`\x1b[200~${text.replaceAll("\n", "\r")}\x1b[201~`);
  }

  async submit(text: string): Promise<void> {
    this.type(text);
    await this.shows(text);
    this.press("enter");
  }

  mouse(
    action: "press" | "drag" | "release" | "wheelUp" | "wheelDown" | "rightPress",
    { x, y } = { x: 5, y: 2 },
  ): void {
    const code = { press: 0, release: 0, rightPress: 2, drag: 32, wheelUp: 64, wheelDown: 65 }[action];
    this.type(`\x1b[<${code};${x + 1};${y + 1}${action === "release" ? "m" : "M"}`);
  }

  click(at: { x: number; y: number }, times = 1): void {
    this.type(`\x1b[<0;${at.x + 1};${at.y + 1}M\x1b[<0;${at.x + 1};${at.y + 1}m`.repeat(times));
  }

  resize(columns: number, rows: number): void {
    this.emulator.resize(columns, rows);
    this.child.terminal!.resize(columns, rows);
  }

  #has(text: string | RegExp): boolean {
    return typeof text === "string" ? this.screen().includes(text) : text.test(this.screen());
  }

  #lines(first: number, count: number): string[] {
    const buffer = this.emulator.buffer.active;
    return Array.from({ length: count }, (_, row) =>
      (buffer.getLine(first + row)?.translateToString() ?? "").trimEnd(),
    );
  }
}
