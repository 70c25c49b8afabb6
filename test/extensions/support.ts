import { join } from "node:path";
import type { Workspace } from "../support/workspace.ts";

/** Installs a user's extension whose factory has this body, with `pi` and `text(...)` in scope. */
export function install(w: Workspace, name: string, body: string, imports = ""): string {
  const text = 'const text = (value) => ({ content: [{ type: "text", text: String(value) }] });';
  return w.config(`extensions/${name}.ts`, `${imports}\n${text}\nexport default async function (pi) {\n${body}\n}`);
}

export function example(name: string): string {
  return join(import.meta.dir, "../../examples/extensions", name);
}
