import type { Diagnostic } from "../../platform/errors.ts";
import type { ReplacedSessionContext } from "./api/context.ts";
import type { Contributions } from "./api/contributions.ts";
import type { EventType, ExtensionEvent } from "./api/events.ts";
import type { BackgroundWork } from "./background-work.ts";
import { Bindings } from "./bindings.ts";
import { blame } from "./blame.ts";
import { type Command, mergeCommands } from "./commands.ts";
import { Contexts } from "./contexts.ts";
import { type BoundaryEvent, type BoundaryType, runBoundaryHandlers } from "./dispatch/boundary.ts";
import { type Listener, listenerOf } from "./dispatch/listener.ts";
import { type Outcome, type PlainType, ruleFor } from "./dispatch/rules.ts";
import { Extension, type ExtensionSource, type Handlers, inlineExtension } from "./extension.ts";
import type { ExtensionSession } from "./extension-session.ts";
import type { Frontend } from "./frontend.ts";
import type { HostOptions } from "./host-options.ts";
import { ExtensionSet } from "./loading/extension-set.ts";
import { SharedBus } from "./pi-object/event-bus.ts";
import { Registry } from "./registry.ts";
import { Renderers } from "./renderers.ts";
import { SharedValues } from "./session-singletons.ts";

const NO_OUTCOME = Promise.resolve(undefined);

/**
 * The extensions of one session: `load` them, `bind` the session, `attach` a frontend, then raise `session_start`.
 * A reload or a new session takes a new host.
 */
export class ExtensionHost {
  readonly #bindings = new Bindings();
  readonly registry = new Registry(this.#bindings);
  readonly renderers = new Renderers(this.registry, this.#bindings);
  readonly background: BackgroundWork = this.#bindings.background;
  readonly shared: SharedValues;
  readonly isChild: boolean;
  readonly #options: HostOptions;
  readonly #set: ExtensionSet;
  /** Owns the contexts that belong to no extension of this host. */
  readonly #guest = new Extension(inlineExtension("withSession", () => {}));

  constructor(options: HostOptions) {
    this.#options = options;
    this.isChild = options.child !== undefined;
    this.shared = options.shared ?? new SharedValues();
    this.#set = new ExtensionSet({
      options,
      bindings: this.#bindings,
      registry: this.registry,
      bus: new SharedBus(this.#bindings),
      shared: this.shared,
      announceMcpServers: (servers) => void this.emit({ type: "mcp_servers_change", servers }),
    });
  }

  /** In load order. */
  get extensions(): Extension[] {
    return this.registry.active.map(({ extension }) => extension);
  }

  /** From the last `load`. An error is an extension that was left out. */
  get diagnostics(): readonly Diagnostic[] {
    return this.#set.diagnostics;
  }

  /** Strongest first. It may be called again with a longer list, once the project is trusted. */
  load(sources: readonly ExtensionSource[]): Promise<void> {
    return this.#set.load(sources);
  }

  /** What `sources` declare, strongest first; by default, what the active extensions do. No factory is run. */
  contributions(sources = this.extensions.map(({ source }) => source)): Promise<Contributions[]> {
    return this.#set.contributionsOf(sources);
  }

  /** Moves extensions that were loaded ahead of their session over to its models and settings. `load` must follow. */
  adopt(options: HostOptions): this {
    Object.assign(this.#options, options);
    return this;
  }

  bind(session: ExtensionSession): void {
    this.#bindings.session = session;
  }

  attach(frontend: Frontend): void {
    this.#bindings.attach(frontend, (event) => void this.emit(event));
  }

  /** Ask first where building the event would cost something. */
  has(type: EventType): boolean {
    return this.registry.active.some(({ extension }) => extension.handlers[type]?.length);
  }

  /** Runs an event's handlers in turn and merges their results; undefined is no change. It never rejects. */
  emit<Type extends PlainType>(event: ExtensionEvent<Type> & { type: Type }): Promise<Outcome<Type> | undefined> {
    const type: Type = event.type;
    return this.has(type) ? ruleFor(type)(event, this.#listeners(type), this.#bindings) : NO_OUTCOME;
  }

  /** Raises a boundary and stores the entries that its handlers propose. True asks for one more request. */
  async emitBoundary<Type extends BoundaryType>(facts: BoundaryEvent<Type>): Promise<boolean> {
    const { session } = this.#bindings;
    const type: Type = facts.type;
    return session !== undefined && this.has(type) && runBoundaryHandlers(facts, this.#listeners(type), session);
  }

  /** Everything that may follow a slash. */
  get commands(): Command[] {
    const { resources, settings } = this.#options;
    const { frontend, session } = this.#bindings;
    return mergeCommands({
      installed: this.registry.commands({ bundled: false }),
      builtin: [
        ...(frontend.commands ?? []),
        ...(session?.commands ?? []),
        ...this.registry.commands({ bundled: true }),
      ],
      prompts: resources.current.prompts,
      skills: settings.values.enableSkillCommands ? resources.current.skills : [],
    });
  }

  /** Shows a command's result. */
  print(text: string): void {
    this.#bindings.print(text);
  }

  /** What `withSession` is given, once this host's session has started. */
  createReplacedContext(): ReplacedSessionContext {
    return new Contexts(this.#guest, this.#bindings, this.#options).replacedSession();
  }

  /** Reports an error that reached the top of the process, or the screen. False if no extension is to blame. */
  reportStrayError(error: unknown, during = "background work"): boolean {
    const culprit = blame(error, this.#set.all);
    if (culprit) this.#bindings.report(culprit, during, error);
    return culprit !== undefined;
  }

  /** Call it after `session_shutdown`. With `forgetFiles`, the next host reads the extensions from disk again. */
  dispose({ forgetFiles = false } = {}): void {
    this.#set.retireAll();
    this.#guest.state = "retired";
    if (forgetFiles) this.#set.forgetFiles();
  }

  #listeners<Type extends EventType>(type: Type): Listener<Type>[] {
    return this.registry.active.flatMap(({ extension, contexts }) => {
      const handlers: Handlers<Type> = extension.handlers;
      const subscriber = { extension, ctx: contexts.handler };
      return handlers[type]?.map((handler) => listenerOf(type, handler, subscriber, this.#bindings)) ?? [];
    });
  }
}
