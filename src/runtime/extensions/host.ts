import { type Diagnostic, messageOf } from "../../platform/errors.ts";
import type { ReplacedSessionContext } from "./api/context.ts";
import type { Contributions } from "./api/contributions.ts";
import type { EventType, ExtensionEvent } from "./api/events.ts";
import { Bindings, type HostOptions } from "./bindings.ts";
import { blame } from "./blame.ts";
import { type Command, mergeCommands } from "./commands.ts";
import { replacedContextOf } from "./contexts.ts";
import { setTerminalHost } from "./current-session.ts";
import { type BoundaryEvent, type BoundaryType, runBoundaryHandlers } from "./dispatch/boundary.ts";
import { dispatch, type Outcome, type PlainType } from "./dispatch/rules.ts";
import { Extension } from "./extension.ts";
import type { ExtensionSession } from "./extension-session.ts";
import type { Frontend } from "./frontend.ts";
import { ExtensionSet } from "./loading/extension-set.ts";
import { forgetModules } from "./loading/user-modules.ts";
import { Registry } from "./registry.ts";
import { Renderers } from "./renderers.ts";
import { type ExtensionSource, inlineExtension } from "./source.ts";
import { announcePrompts } from "./ui/announced-ui.ts";
import { createHeadlessUI } from "./ui/headless-ui.ts";

const NO_OUTCOME = Promise.resolve(undefined);
const NOBODY = inlineExtension("withSession", () => {});

/**
 * The extensions of one session: `load` them, `bind` the session, `attach` a frontend, then raise `session_start`.
 * A reload or a new session takes a new host.
 */
export class ExtensionHost extends Bindings {
  readonly registry = new Registry();
  readonly renderers = new Renderers(this.registry);
  private readonly set = new ExtensionSet(this, this.registry);
  /** Owns the contexts that belong to no extension of this host. */
  private readonly guest = new Extension(NOBODY, this);

  constructor(options: HostOptions) {
    super(options);
    this.registry.changes.subscribe((change) => {
      if (change === "mcpServers") void this.emit({ type: "mcp_servers_change", servers: this.registry.mcpServers });
    });
  }

  /** In load order. */
  get extensions(): readonly Extension[] {
    return this.registry.active;
  }

  /** From the last `load`. An error is an extension that was left out. */
  get diagnostics(): readonly Diagnostic[] {
    return this.set.diagnostics;
  }

  /** Strongest first. It may be called again with a longer list, once the project is trusted. */
  load(sources: readonly ExtensionSource[]): Promise<void> {
    return this.set.load(sources);
  }

  /** What `sources` declare, strongest first; by default, what the active extensions do. No factory is run. */
  async contributions(sources = this.extensions.map(({ source }) => source)): Promise<Contributions[]> {
    const found: Contributions[] = [];
    for (const source of sources) found.push((await this.set.import(source, sources)).module?.contributes ?? {});
    return found;
  }

  bind(session: ExtensionSession): void {
    this.session = session;
  }

  attach(frontend: Frontend): void {
    const { ui, mode, actions } = frontend;
    this.frontend = frontend;
    this.ui = ui ? announcePrompts(ui, (event) => void this.emit(event)) : createHeadlessUI();
    // A session that an extension starts may borrow the terminal, but has no `actions`.
    if (mode === "tui" && actions) setTerminalHost(this);
  }

  /** Ask first where building the event would cost something. */
  has(type: EventType): boolean {
    return this.registry.listeners(type).length > 0;
  }

  /** Runs an event's handlers in turn and merges their results; undefined is no change. It never rejects. */
  emit<Type extends PlainType>(event: ExtensionEvent<Type> & { type: Type }): Promise<Outcome<Type> | undefined> {
    const listeners = this.registry.listeners<Type>(event.type);
    if (listeners.length === 0) return NO_OUTCOME;
    // Our own plugins know the real names of tools, and should not ask the user twice.
    const isAlias = "aliasOf" in event && event.aliasOf !== undefined;
    return dispatch(event, isAlias ? listeners.filter(({ extension }) => !extension.bundled) : listeners);
  }

  /** Raises a boundary and stores the entries that its handlers propose. True asks for one more request. */
  async emitBoundary<Type extends BoundaryType>(facts: BoundaryEvent<Type>): Promise<boolean> {
    const listeners = this.registry.listeners<Type>(facts.type);
    return this.session !== undefined && listeners.length > 0 && runBoundaryHandlers(facts, listeners, this.session);
  }

  /** Everything that may follow a slash. */
  get commands(): Command[] {
    const { frontend, session, registry } = this;
    const { resources, settings } = this.options;
    return mergeCommands({
      installed: registry.commands({ bundled: false }),
      builtin: [...(frontend.commands ?? []), ...(session?.commands ?? []), ...registry.commands({ bundled: true })],
      prompts: resources.current.prompts,
      skills: settings.values.enableSkillCommands ? resources.current.skills : [],
    });
  }

  /** What `withSession` is given, once this host's session has started. */
  createReplacedContext(): ReplacedSessionContext {
    return replacedContextOf(this.guest);
  }

  /** Reports an error that reached the top of the process, or the screen. False if no extension is to blame. */
  reportStrayError(error: unknown, during = "background work"): boolean {
    const culprit = blame(error, [...this.set.all.values()]);
    if (culprit) this.report({ extensionPath: culprit, event: during, error: messageOf(error) });
    return culprit !== undefined;
  }

  /** Call it after `session_shutdown`. With `forgetFiles`, the next host reads the extensions from disk again. */
  dispose({ forgetFiles = false } = {}): void {
    this.isDisposed = true;
    for (const extension of [this.guest, ...this.set.all.values()]) {
      this.set.retire(extension);
      if (forgetFiles && extension.source.kind === "file") forgetModules(extension.path);
    }
    this.registry.active = [];
  }
}
