import { symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Call, Reply, Script } from "../support/scripted-model.ts";
import { toolResults } from "../support/tool-results.ts";
import { Workspace } from "../support/workspace.ts";

/** It waits as long as a server needs, so that a busy machine changes nothing. */
export function project(files: Record<string, string>, lsp: object = {}): Workspace {
  const w = new Workspace({ settings: { lsp: { waitMs: 50_000, ...lsp } } });
  for (const [path, text] of Object.entries(files)) w.write(path, text);
  return w;
}

export const SHOP = {
  "tsconfig.json": '{"compilerOptions":{"strict":true,"types":[]},"include":["*.ts"]}',
  "price.ts": "export function total(n: number) {\n  return n;\n}\nexport const old: string = 1;\n",
  "cart.ts": 'import { total } from "./price";\nexport const sum = total(2); // the total\n',
};

/** With this repository's own TypeScript. */
export function shop(files: Record<string, string> = {}, lsp: object = {}): Workspace {
  const w = project({ ...SHOP, ...files }, lsp);
  symlinkSync(resolve(import.meta.dir, "../../node_modules"), join(w.project, "node_modules"));
  return w;
}

export const reply = (...calls: Call[]): Reply => ({ calls });
export const lsp = (args: Call["args"]): Call => ({ name: "lsp", args });
export const bash = (command: string): Call => ({ name: "bash", args: { command } });
export const write = (path: string, content: string): Call => ({ name: "write", args: { path, content } });
export const replace = (path: string, oldText: string, newText: string): Call => ({
  name: "edit",
  args: { path, edits: [{ oldText, newText }] },
});

/** Every result that the model got, with the tags made alike. */
export async function results(w: Workspace, script: Script, args: string[] = []): Promise<string[]> {
  const { code, stderr } = await w.run(["--approve", ...args, "-p", "go"], script);
  if (code !== 0 || stderr) throw new Error(`exit code ${code}: ${stderr}`);
  return toolResults(w.model.last).map((text) => text.replace(/#[0-9A-F]{4}\]/g, "#TAG]"));
}

export const newErrors = (result = ""): string => result.split("New errors:\n")[1] ?? "";
