import { abbreviateHome, checkoutOf, envSetting } from "atomic-agent/internal";
import type { ExtensionAPI, ExtensionContext } from "atomic-agent/plugin";
import type { Broker } from "./broker.ts";
import type { IntercomConfig } from "./config.ts";
import { Inbox } from "./inbox.ts";
import type { Peer } from "./transport/protocol.ts";

/** One session on the intercom: who it is, where it belongs and what it can do. */
export class Participant {
  readonly id: string;
  readonly inbox = new Inbox();
  /** The names of its running tools, by call. */
  readonly runningTools = new Map<string, string>();
  /** The peers whose answer it is waiting for, by question. */
  readonly asking = new Map<string, string>();
  private joined: Set<string> | undefined;
  private knownProject: string | undefined;

  constructor(
    readonly pi: ExtensionAPI,
    readonly ctx: ExtensionContext,
    readonly broker: Broker<Participant>,
    readonly config: IntercomConfig,
  ) {
    this.id = ctx.sessionManager.getSessionId();
  }

  get parent(): Participant | undefined {
    return this.pi.child && this.broker.participants.get(this.pi.child.parentSessionId);
  }

  get project(): string {
    this.knownProject ??= this.parent?.project ?? checkoutOf(this.pi.cwd).main;
    return this.knownProject;
  }

  get homeGroup(): string {
    const chosen = this.pi.child?.group ?? this.parent?.homeGroup ?? envSetting("INTERCOM_GROUP") ?? this.config.group;
    return chosen?.trim() || `project:${abbreviateHome(this.project)}`;
  }

  get groups(): Set<string> {
    this.joined ??= new Set([this.homeGroup]);
    return this.joined;
  }

  /** A parent and its children reach each other whatever their groups. */
  canReach(peer: Peer): boolean {
    return this.isFamily(peer) || peer.groups.some((group) => this.groups.has(group));
  }

  isFamily(peer: Peer): boolean {
    return peer.parentId === this.id || peer.id === this.pi.child?.parentSessionId;
  }

  tools(): string[] {
    const active = this.pi.getActiveTools();
    return this.pi
      .getAllTools()
      .filter(({ name, exposure }) => active.includes(name) || exposure === "deferred" || exposure === "codemode")
      .flatMap(({ name, kind }) => (kind === "control" ? [] : name));
  }

  describe(): Peer {
    const [tool] = this.runningTools.values();
    const activity = (tool && `tool:${tool}`) ?? (this.ctx.isIdle() ? "idle" : "thinking");
    return {
      id: this.id,
      name: this.pi.child?.name ?? this.pi.getSessionName(),
      cwd: this.pi.cwd,
      project: this.project,
      model: this.ctx.model?.id,
      state: this.config.status ? `${activity} (${this.config.status})` : activity,
      groups: [...this.groups],
      parentId: this.pi.child?.parentSessionId,
    };
  }
}
