import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { ModelRequest, Reply } from "../support/scripted-model.ts";
import { call, Workspace } from "../support/workspace.ts";

const PRELUDE = `import { appendFileSync, existsSync } from "node:fs";
import { workflow } from "atomic-agent/workflows";
import { Type } from "typebox";
const mark = (text) => appendFileSync("MARKS", text + "\\n");
const fileAppears = async (name, signal) => { while (!existsSync("ROOT/" + name)) { signal?.throwIfAborted(); await Bun.sleep(10); } };
`;

/** A workspace whose workflows can leave marks of what they really ran, and wait for a file. */
export class Flows extends Workspace {
  /** `run` is the body of the workflow's function. */
  define(name: string, run: string, { spec = "", before = "" } = {}): string {
    const prelude = PRELUDE.replace("MARKS", join(this.root, "marks")).replace("ROOT", this.root);
    const definition = `{ outputs: { out: Type.Optional(Type.Unknown()) }, ${spec} async run(ctx) { ${run} } }`;
    return this.config(`workflows/${name}.ts`, `${prelude}${before}\nexport default workflow(${definition});`);
  }

  get marks(): string[] {
    const file = join(this.root, "marks");
    return existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : [];
  }

  release(name: string): void {
    this.write(join(this.root, name), "");
  }

  /** Runs `atomic workflow`, and leaves the model's script as it is. */
  async cli(...args: string[]) {
    const child = this.spawn(["workflow", ...args]);
    const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    const id = stderr.match(/run ([0-9a-f-]{36})/)?.[1] ?? "";
    return { code, stdout, stderr, id, json: /^[[{]/.test(stdout) ? JSON.parse(stdout) : undefined };
  }

  async runs(...args: string[]) {
    return (await this.cli("status", "--json", ...args)).json;
  }

  /** The newest user message of each request that holds `text`. */
  prompts(text = ""): string[] {
    return this.model.requests.map(promptOf).filter((prompt) => prompt.includes(text));
  }
}

export function promptOf({ messages }: ModelRequest): string {
  return messages.findLast(({ role }) => role === "user")?.text ?? "";
}

export const echo = (request: ModelRequest): Reply => ({ text: `<${promptOf(request)}>` });
export const structured = (value: Record<string, unknown>): Reply => call("structured_output", value);
export const STALL: Reply = { text: "never finished ".repeat(9), fault: "stall" };
export const REFUSED: Reply = { error: { status: 400, message: "no such luck" } };

export async function eventually<T>(what: string, probe: () => Promise<T>): Promise<NonNullable<T>> {
  const deadline = performance.now() + 25_000;
  while (performance.now() < deadline) {
    const found = await probe();
    if (found) return found;
    // A probe is a whole process, so frequent ones would starve what they wait for.
    await Bun.sleep(400);
  }
  throw new Error(`timed out waiting for ${what}`);
}
