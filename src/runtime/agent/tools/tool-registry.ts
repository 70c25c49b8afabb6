// The tools of one session, built-in and registered, and which of them are on.

import type { Unsubscribe } from "../../../platform/emitter.ts";
import { tryOr, UserError } from "../../../platform/errors.ts";
import { Memo } from "../../../platform/memo.ts";
import { isDirectory, resolvePath } from "../../../platform/paths.ts";
import type { ToolDeclaration } from "../../../providers/messages.ts";
import { toolMeant } from "../../../tools/arguments/spellings.ts";
import { createBuiltinTools, DEFAULT_TOOL_NAMES } from "../../../tools/builtin-tools.ts";
import type { ToolEnvironment } from "../../../tools/environment.ts";
import { CALL_TOOL, type NamedCall, unwrapCall } from "../../../tools/gateway.ts";
import type { Tool, ToolInput } from "../../../tools/tool.ts";
import type { ToolInfo, ToolTraits } from "../../extensions/api/tools.ts";
import type { Extension } from "../../extensions/extension.ts";
import type { SourceInfo } from "../../resources/source-info.ts";
import type { SessionScope } from "../scope.ts";
import { type ToolChoice, ToolPolicy } from "./tool-policy.ts";

export type RegisteredTool = Tool & ToolTraits & { sourceInfo?: SourceInfo };

/** Tools that are off only to save tokens. A model that knows them from pi may call one while its equal is on. */
const EQUIVALENTS = new Map([
  ["grep", "search"],
  ["ls", "read"],
]);

export class ToolRegistry {
  readonly policy: ToolPolicy;
  private readonly builtins: readonly Tool[];
  /** What `setActive` has decided. A tool that is registered later is not in here, and starts as it would have. */
  private switched = new Map<string, boolean>();
  private selectedForRun: readonly string[] | undefined;
  /** Asked for several times in each turn, so kept until the extensions or their tools change. */
  private allowed: { extensions: readonly Extension[]; tools: readonly RegisteredTool[] } | undefined;
  private unwatch: Unsubscribe | undefined;
  private readonly activeMemo = new Memo<readonly RegisteredTool[]>();

  constructor(
    private readonly scope: SessionScope & { environment: ToolEnvironment },
    choice: ToolChoice,
  ) {
    this.policy = new ToolPolicy(choice);
    this.builtins = createBuiltinTools(scope.environment);
  }

  /** Every tool that the session is allowed. */
  get all(): readonly RegisteredTool[] {
    const { active: extensions, changes } = this.scope.host.registry;
    if (this.allowed?.extensions === extensions) return this.allowed.tools;
    this.unwatch?.();
    this.unwatch = changes.subscribe(() => {
      this.allowed = undefined;
    });
    const tools = this.known().filter((tool) => tool.mandatory || this.policy.allows(tool.name));
    this.allowed = { extensions, tools };
    return tools;
  }

  /** The same array for as long as nothing changes. */
  get active(): readonly RegisteredTool[] {
    const { all } = this;
    const inputs = [all, this.switched, this.selectedForRun, this.scope.settings.values];
    return this.activeMemo.get(inputs, () => all.filter((tool) => this.isActive(tool)));
  }

  /** The tools that the model is told of in full: not those that it reaches through a script or the gateway. */
  get declared(): readonly RegisteredTool[] {
    const { active } = this;
    const isScripted = active.some((tool) => tool.hidesCallableTools);
    const isNamed = ({ name }: Tool): boolean => this.policy.names(name, this.scope.settings.values.defaultTools);
    const offered = active
      .filter((tool) => !isScripted || tool.hidesCallableTools || tool.exposure === "model-only")
      .filter((tool) => tool.isUsable?.() !== false || isNamed(tool));
    const gateway = this.gateway;
    const listed = gateway ? offered.filter((tool) => tool.summary && !isNamed(tool)) : [];
    const lines = listed.map(({ name, summary }) => `\n${name} ${summary}`).join("");
    return offered
      .filter((tool) => !listed.includes(tool))
      .map((tool) => (tool === gateway ? { ...tool, description: tool.description + lines } : tool));
  }

  /** An installed extension's own `call_tool` may mean anything. */
  private get gateway(): RegisteredTool | undefined {
    return this.active.find(({ name, sourceInfo }) => name === CALL_TOOL && sourceInfo?.source === "builtin");
  }

  /** The tools that another tool may call. */
  get callable(): RegisteredTool[] {
    return this.all.filter((tool) => isOnRequest(tool) || (this.isActive(tool) && tool.exposure !== "model-only"));
  }

  get unknownNames(): string[] {
    return this.policy.unknownNames(this.knownNames());
  }

  setActive(names: readonly string[]): void {
    this.switched = new Map(this.known().map(({ name }) => [name, names.includes(name)]));
  }

  /** Overrules `setActive` until it is called with undefined. */
  selectForRun(names: readonly string[] | undefined): void {
    this.selectedForRun = names && [...names];
  }

  /** The paths in a call as the model sent it; none if it cannot be run. */
  pathsOf(name: string, args: ToolInput): readonly string[] {
    const tool = this.find(name);
    return tryOr(() => tool?.paths?.(tool.parse(structuredClone(args))) ?? [], []);
  }

  find(name: string): RegisteredTool | undefined {
    return this.all.find((tool) => tool.name === name);
  }

  /** The other name under which a guard may know this call. One that was written for pi lists `grep`, not `search`. */
  twinOf(tool: RegisteredTool, paths: readonly string[]): string | undefined {
    if (tool.sourceInfo) return undefined;
    if (EQUIVALENTS.has(tool.name)) return this.active.includes(tool) ? undefined : EQUIVALENTS.get(tool.name);
    if (tool.name === "search") return "grep";
    const isFolder = (path: string): boolean => isDirectory(resolvePath(path, this.scope.cwd));
    return tool.name === "read" && paths.some(isFolder) ? "ls" : undefined;
  }

  /** What a model's call stands for, so that guards and events see the tool that really runs. */
  resolve(call: NamedCall): NamedCall {
    const carried = this.gateway ? unwrapCall(call) : call;
    const name = this.find(carried.name)?.name ?? toolMeant(carried.name, this.knownNames());
    // The gateway itself waits for a tool whose server is still connecting.
    return name ? { ...carried, name } : call;
  }

  /** The tool for a call. What this throws is the call's result. */
  require(name: string, caller: "model" | "tool"): Tool {
    const offered = caller === "model" ? this.active : this.callable;
    const isOffered = (wanted: string | undefined): boolean => offered.some((tool) => tool.name === wanted);
    const tool = this.find(name);
    if (tool && (isOffered(name) || isOnRequest(tool) || isOffered(EQUIVALENTS.get(name)))) return tool;
    const names = offered.filter((other) => !isOnRequest(other)).map((other) => other.name);
    throw new UserError(
      `The tool "${name}" is not available. ${names.length > 0 ? `Use one of: ${names.join(", ")}.` : "Answer without tools."}`,
    );
  }

  private knownNames(): string[] {
    return this.known().map(({ name }) => name);
  }

  /** An extension's tool takes the place of a built-in one of its name. */
  private known(): RegisteredTool[] {
    const tools = [...this.builtins, ...this.scope.host.registry.tools];
    return [...new Map(tools.map((tool) => [tool.name, tool])).values()];
  }

  private isActive(tool: RegisteredTool): boolean {
    const { name, exposure, mandatory, sourceInfo, defaultActive = true } = tool;
    if (exposure === "hidden") return false;
    if (mandatory) return true;
    const switched = this.selectedForRun?.includes(name) ?? this.switched.get(name);
    if (switched !== undefined) return switched;
    if (isOnRequest(tool)) return this.policy.names(name);
    const builtin = sourceInfo === undefined;
    const onByDefault = builtin ? DEFAULT_TOOL_NAMES.includes(name) : defaultActive;
    return this.policy.startsActive({ name, builtin, onByDefault }, this.scope.settings.values.defaultTools);
  }
}

/** Whether it is callable without being declared. */
function isOnRequest({ exposure }: RegisteredTool): boolean {
  return exposure === "deferred" || exposure === "codemode";
}

export function declarationOf(tool: Tool): ToolDeclaration {
  const { name, declaredName = name, description, parameters, constrainedSampling } = tool;
  return { name: declaredName, description, parameters, ...(constrainedSampling && { constrainedSampling }) };
}

export function infoOf(tool: RegisteredTool): ToolInfo {
  const { name } = tool;
  return {
    name,
    description: tool.description,
    // Most callers want only names, and a schema is costly to write.
    get parameters() {
      return tool.parameters;
    },
    promptGuidelines: tool.promptGuidelines,
    promptSnippet: tool.promptSnippet,
    summary: tool.summary,
    sourceInfo: tool.sourceInfo ?? {
      path: `<builtin:${name}>`,
      source: "builtin",
      scope: "temporary",
      origin: "top-level",
    },
    kind: tool.kind ?? "other",
    readOnly: tool.readOnly ?? false,
    exposure: tool.exposure ?? "direct",
    mandatory: tool.mandatory,
    defaultActive: tool.defaultActive,
    namespace: tool.namespace,
    annotations: tool.annotations,
    outputSchema: tool.outputSchema,
  };
}
