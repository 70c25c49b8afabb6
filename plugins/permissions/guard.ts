// Holds one session's calls to the policy, and asks the user where the policy says so.

import type { BashOperations, ExtensionAPI, ExtensionContext, ExtensionEvent } from "atomic-agent/plugin";
import { canonicalPath, isInside, UserError } from "atomic-agent/plugin";
import { type Action, actionOf, commandAction, editAction } from "./actions.ts";
import type { Subject } from "./dialog.tsx";
import { gitProgramPaths } from "./git-paths.ts";
import { type Places, Policy, type Verdict } from "./policy.ts";
import { askApproval } from "./questions.ts";
import type { Effect } from "./rules.ts";
import { inMainCheckout, type Settings, saveAllowRules } from "./settings.ts";
import type { Permissions } from "./state.ts";

type Block = { block: true; reason: string } | undefined;

/** Database rows and addresses are not written as files, so there is no diff to wait for. */
const BYPASSES_WRITER = /\.(db3?|sqlite3?)$|:\/\//i;

export async function createGuard(pi: ExtensionAPI, state: Permissions): Promise<Guard> {
  const cwd = state.root?.cwd ?? pi.cwd;
  const projects: Places["projects"] = [canonicalPath(cwd)];
  if (pi.child?.inWorktree) projects.unshift(canonicalPath(pi.cwd));
  const protectedPaths = [...pi.agentDirs, ...(await gitProgramPaths(cwd))].map(canonicalPath);
  return new Guard(pi, state, { projects, main: inMainCheckout(cwd), protectedPaths });
}

export class Guard {
  private readonly policies = new WeakMap<Settings, Policy>();
  /** The running calls that the user has approved. */
  private readonly approved = new Map<string, Action>();

  constructor(
    private readonly pi: ExtensionAPI,
    private readonly state: Permissions,
    private readonly places: Places,
  ) {
    pi.on("tool_execution_end", ({ toolCallId }) => void this.approved.delete(toolCallId));
  }

  async checkCall(call: ExtensionEvent<"tool_call">, ctx: ExtensionContext): Promise<Block> {
    const { toolCallId, toolName, input } = call;
    const isBuiltin = this.pi.getAllTools().find(({ name }) => name === toolName)?.sourceInfo.source === "builtin";
    const action = await actionOf(call, ctx.cwd, isBuiltin);
    const verdict = this.judge(action);
    if (verdict.kind === "ask") {
      // The writer will ask, with the diff. A call that names several paths comes here once for each.
      const willAsk = isBuiltin && call.kind === "edit" && !call.paths.some((path) => BYPASSES_WRITER.test(path));
      const asksByName = this.policy.ask.some((rule) => rule.matches({ kind: "tool", name: toolName }));
      if ((willAsk && !asksByName) || this.approved.has(toolCallId)) return undefined;
    }
    const block = await this.enforce(verdict, ctx.signal, () => describeCall(toolName, input));
    if (!block && verdict.kind === "ask") this.approved.set(toolCallId, action);
    return block;
  }

  async checkChange(change: ExtensionEvent<"before_file_change">, ctx: ExtensionContext): Promise<Block> {
    const { toolCallId, changes } = change;
    // With no call behind it, the change is the user's own, such as /undo.
    if (toolCallId === undefined) return undefined;
    const verdict = this.judge(editAction(changes.map(({ path }) => path)));
    const isApproved = this.approved.get(toolCallId)?.needs?.some(({ kind }) => kind === "edit");
    if (verdict.kind === "ask" && isApproved) return undefined;
    const path = changes[0]?.name ?? "";
    return this.enforce(verdict, ctx.signal, async () => {
      const { patch: body, diff } = await change.preview();
      return { title: `Change ${changes.length === 1 ? path : `${changes.length} files`}?`, body, diff, path };
    });
  }

  /** Why a deny rule forbids a command that the user set off without seeing it. The mode is for the model only. */
  async denial(command: string): Promise<string | undefined> {
    const verdict = this.policy.judge(await commandAction(command, {}, this.pi.cwd), "full");
    return verdict.kind === "deny" ? verdict.reason : undefined;
  }

  /** Why a fetch may not go on to `host`. Where a rule asks, the question is left to a call that names the host. */
  hostDenial(host: string): string | undefined {
    const verdict = this.policy.judge({ effects: [{ kind: "host", host }], needs: [], onlyReads: true }, "full");
    if (verdict.kind !== "ask") return verdict.kind === "deny" ? verdict.reason : undefined;
    const named = [...this.approved.values()].flatMap((action) => action.effects);
    const isApproved = named.some((effect) => effect.kind === "host" && effect.host === host);
    return isApproved ? undefined : `${verdict.why} To ask, fetch that address itself.`;
  }

  /** A search cannot ask about each file, so what needs approval is hidden too, unless the call was for it. */
  hides(path: string): boolean {
    const { deny, ask } = this.policy;
    const rules = [...deny, ...ask].filter(({ files }) => files?.access === "read");
    if (rules.length === 0) return false;
    const effects = [...new Set([path, canonicalPath(path)])].map((each): Effect => ({ kind: "read", path: each }));
    const rule = rules.find((each) => effects.some(each.matches));
    if (!rule || deny.includes(rule)) return rule !== undefined;
    const named = [...this.approved.values()].flatMap((action) => action.effects);
    return !named.some((effect) => "path" in effect && isInside(effect.path, path));
  }

  confine(shell: BashOperations, toolCallId = ""): BashOperations {
    const { sandbox, fault } = this.state;
    if (!sandbox) throw new UserError(fault ?? "The sandbox is still starting. Try again.");
    if (this.approved.get(toolCallId)?.isUnconfined) return shell;
    return sandbox.confine(shell, this.policy, this.pi, async (host, signal) => {
      const effect: Effect = { kind: "host", host };
      const verdict = this.judge({ effects: [effect], needs: [], onlyReads: true });
      const isOutside = verdict.kind === "allow" && !this.policy.allows(effect);
      const leaving: Verdict = { kind: "ask", why: "It is outside the sandbox.", rules: [`WebFetch(domain:${host})`] };
      const subject = { title: "Let a command reach this host?", body: host };
      return !(await this.enforce(isOutside ? leaving : verdict, signal, () => subject));
    });
  }

  private get policy(): Policy {
    return this.policies.getOrInsertComputed(this.state.settings, (settings) => new Policy(settings, this.places));
  }

  private judge(action: Action): Verdict {
    return this.policy.judge(action, this.state.mode, this.state.sandbox?.temporary);
  }

  private async enforce(
    verdict: Verdict,
    signal: AbortSignal | undefined,
    describe: () => Promise<Subject> | Subject,
  ): Promise<Block> {
    if (verdict.kind !== "ask") return verdict.kind === "deny" ? { block: true, reason: verdict.reason } : undefined;
    const { root } = this.state;
    const { why, rules } = verdict;
    if (!root?.hasUI) {
      const remedy = rules.length > 0 ? `The user can add ${rules.join(", ")} to permissions.allow.` : "";
      return {
        block: true,
        reason: [why, "This needs approval, and there is nobody to ask.", remedy].join(" ").trim(),
      };
    }
    const { child, agentDir } = this.pi;
    const note = [child && `Asked by ${child.name}.`, why].join(" ").trim();
    const answer = await askApproval(root, { ...(await describe()), note }, rules, signal);
    if (answer === "no")
      return { block: true, reason: "The user refused this. Do not try another way; ask what to do." };
    if (answer === "always") await saveAllowRules(agentDir, root.cwd, rules);
    const { settings } = this.state;
    if (answer !== "once") this.state.settings = { ...settings, allow: [...settings.allow, ...rules] };
    return undefined;
  }
}

function describeCall(toolName: string, input: ExtensionEvent<"tool_call">["input"]): Subject {
  if (toolName !== "bash") return { title: `Run ${toolName}?`, body: Bun.YAML.stringify(input, null, 2) };
  const context = ["cwd", "env"].flatMap((key) => (input[key] ? `# ${key}: ${JSON.stringify(input[key])}` : []));
  return { title: "Run this command?", body: [...context, input.command].join("\n") };
}
