import type { ModelRequest, Reply, Step } from "../support/scripted-model.ts";
import { call, Workspace } from "../support/workspace.ts";

const CHILD_MARK = "CHILD_PROMPT";

/** A workspace with an agent called `scout`, and a model that plays the parent and its children apart. */
export class Family extends Workspace {
  constructor(frontMatter = "", settings: object = {}) {
    super({ settings });
    this.agentFile("scout", frontMatter);
  }

  agentFile(name: string, frontMatter = ""): string {
    return this.config(
      `agents/${name}.md`,
      `---\nname: ${name}\ndescription: Looks\n${frontMatter}\n---\n${CHILD_MARK}\n`,
    );
  }

  get children(): ModelRequest[] {
    return this.model.requests.filter(isChild);
  }

  get parent(): ModelRequest[] {
    return this.model.requests.filter((request) => !isChild(request));
  }

  /** The newest report that the parent was sent as a message. */
  get notice(): string {
    return (
      this.parent.at(-1)?.messages.findLast(({ role, text }) => role === "user" && text.includes("<subagent"))?.text ??
      ""
    );
  }

  script(parent: Step[], child: (request: ModelRequest) => Reply | Promise<Reply> = () => ({ text: "REPORT" })) {
    const steps = [...parent];
    return (request: ModelRequest) => {
      const step = isChild(request) ? child : (steps.shift() ?? { text: "ok" });
      return typeof step === "function" ? step(request) : step;
    };
  }

  /** One launch in print mode. */
  delegate(args: Record<string, unknown>, child?: Parameters<Family["script"]>[1], flags: string[] = []) {
    return this.run([...flags, "-p", "PARENT_SECRET"], this.script([call("subagent", args)], child));
  }

  git(...args: string[]): string {
    const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    return Bun.spawnSync(["git", ...identity, ...args], { cwd: this.project, env: this.env }).stdout.toString();
  }

  commit(files: Record<string, string>): void {
    for (const [path, text] of Object.entries(files)) this.write(path, text);
    this.git("init", "-q");
    this.git("add", "-A");
    this.git("commit", "-qm", "start");
  }
}

function isChild({ system }: ModelRequest): boolean {
  return system.includes(CHILD_MARK);
}

export function taskOf({ messages }: ModelRequest): string {
  return messages.findLast(({ role }) => role === "user")?.text ?? "";
}

/** A child that makes one call, and reports its result. */
export function calls(name: string, args: Record<string, unknown>): (request: ModelRequest) => Reply {
  return ({ messages, result }) => (messages.at(-1)?.role === "tool" ? { text: `GOT ${result}` } : call(name, args));
}

export function idIn({ raw }: ModelRequest): string {
  return raw.match(/Started 1 child: (\w{8})/)?.[1] ?? "";
}
