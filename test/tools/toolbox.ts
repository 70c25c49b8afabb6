// The built-in tools in this process, on a throwaway directory.

import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { SecretMasker } from "../../src/platform/secrets/masker.ts";
import type { ToolResultMessage } from "../../src/providers/messages.ts";
import { createBuiltinTools } from "../../src/tools/builtin-tools.ts";
import type { ToolEnvironment } from "../../src/tools/environment.ts";
import { FileWriter } from "../../src/tools/files/writer.ts";
import { SpillStore } from "../../src/tools/output/spill-store.ts";
import { SchemeRouter } from "../../src/tools/targets/scheme-router.ts";
import type { ToolInput, ToolInvocation, ToolResult } from "../../src/tools/tool.ts";

export const SECRET = "made-up-0123456789abcdef";

// biome-ignore lint/suspicious/noExplicitAny: tests look at the details of every tool
export type Outcome = ToolResult<any> & { text: string; isError: boolean };

export class Toolbox implements Disposable {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "atomic-tools-")));
  readonly cwd = join(this.root, "project");
  readonly stored: unknown[] = [];
  /** What the model can still see. Empty unless a test fills it. */
  readonly context: ToolResultMessage[] = [];
  readonly environment: { -readonly [Key in keyof ToolEnvironment]: ToolEnvironment[Key] };
  tools;

  constructor(files: Record<string, string | Uint8Array> = {}) {
    mkdirSync(this.cwd);
    this.environment = {
      cwd: this.cwd,
      sessionId: "session-1",
      model: undefined,
      thinkingLevel: "high",
      settings: {
        bashInterceptor: { enabled: false },
        search: { contextBefore: 1, contextAfter: 3 },
        images: { autoResize: true },
      },
      writer: new FileWriter(this.cwd, this.root),
      spills: spillsIn(this.root),
      schemes: new SchemeRouter(),
      secrets: new SecretMasker({ cwd: this.cwd, agentDir: join(this.root, "agent"), held: () => [SECRET] }),
      isToolActive: () => true,
      wrapShell: (operations) => operations,
      isHidden: () => false,
      pastDetails: () => this.stored,
      resultsInContext: () => this.context,
    };
    this.tools = createBuiltinTools(this.environment);
    for (const [path, content] of Object.entries(files)) this.put(path, content);
  }

  /** Forgets all but what the session file would hold. */
  resume(): void {
    this.tools = createBuiltinTools(this.environment);
  }

  path(name: string): string {
    return resolve(this.cwd, name);
  }

  put(name: string, content: string | Uint8Array): string {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content);
    return this.path(name);
  }

  bytes(name: string): Buffer {
    return readFileSync(this.path(name));
  }

  text(name: string): string {
    return this.bytes(name).toString();
  }

  tool(name: string) {
    return this.tools.find((tool) => tool.name === name)!;
  }

  async call(name: string, args: ToolInput, invocation: Partial<ToolInvocation> = {}): Promise<Outcome> {
    const tool = this.tool(name);
    try {
      const signal = new AbortController().signal;
      const result = await tool.execute(tool.parse(args), { toolCallId: "call", signal, onUpdate() {}, ...invocation });
      this.stored.push(JSON.parse(JSON.stringify(result.details ?? null)));
      const text = result.content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
      return { ...result, text, isError: result.isError ?? false };
    } catch (error) {
      return { content: [], text: (error as Error).message, isError: true };
    }
  }

  async read(path: string): Promise<string> {
    return (await this.call("read", { path })).text;
  }

  /** Reads, and returns the `[path#TAG]` line. */
  async header(path: string): Promise<string> {
    return headerIn(await this.read(path));
  }

  write(path: string, content: string): Promise<Outcome> {
    return this.call("write", { path, content });
  }

  script(...lines: string[]): Promise<Outcome> {
    return this.call("edit", { input: lines.join("\n") });
  }

  /** Reads a file, optionally lets someone else change it, and edits it with the tag that was read. */
  async edit(path: string, hunks: string, changedTo?: string): Promise<Outcome> {
    const header = await this.header(path);
    if (changedTo !== undefined) this.put(path, changedTo);
    return this.script(header, hunks);
  }

  [Symbol.dispose](): void {
    rmSync(this.root, { recursive: true, force: true });
  }
}

/** A store whose temporary directory is `root`. */
export function spillsIn(root: string, sessionDir?: string): SpillStore {
  const saved = process.env.TMPDIR;
  process.env.TMPDIR = root;
  const store = new SpillStore("session-1", sessionDir);
  if (saved === undefined) delete process.env.TMPDIR;
  else process.env.TMPDIR = saved;
  return store;
}

export function headerIn(text: string): string {
  return text.match(/^\[[^\n]+#[0-9A-F]{4}\]/m)?.[0] ?? "";
}

export function numbered(count: number): string {
  return Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join("");
}

export function latin1(text: string): Buffer {
  return Buffer.from(text, "latin1");
}
