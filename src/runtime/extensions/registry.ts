// The active extensions taken together, with the rules for a name that two of them use.

import { Emitter } from "../../platform/emitter.ts";
import { uniqueBy } from "../../platform/unique.ts";
import type { SchemeHandler } from "../../tools/targets/scheme-router.ts";
import type { AutocompleteItem } from "./api/components.ts";
import type { RegisteredMcpServer } from "./api/events/session.ts";
import type { EventType } from "./api/events.ts";
import type { FlagDefinition, FlagValue } from "./api/extension-api.ts";
import type { Command } from "./commands.ts";
import { commandContextOf, contextOf } from "./contexts.ts";
import { Listener } from "./dispatch/listener.ts";
import type { Extension, Handlers } from "./extension.ts";
import type { ExtensionTool } from "./tools/adapt-tool.ts";

export interface ExtensionShortcut {
  /** In lower case, such as "ctrl+alt+p". */
  key: string;
  description?: string;
  extensionPath: string;
  run(): Promise<unknown>;
}

export type RegistryChange = "tools" | "commands" | "shortcuts" | "schemes" | "mcpServers";

export class Registry {
  /** Tells of what changes after loading. */
  readonly changes = new Emitter<RegistryChange>();
  /** Carries `pi.events`. */
  readonly bus = new Emitter<{ channel: string; data: unknown }>();
  /** What the command line gave. */
  flagValues: ReadonlyMap<string, FlagValue> = new Map();
  /** In load order. */
  active: readonly Extension[] = [];
  private readonly listenersOf = new WeakMap<object, Map<EventType, unknown>>();

  /** It is asked for several times for each token, so it is kept until an extension or a subscription changes. */
  listeners<Type extends EventType>(type: Type): readonly Listener<Type>[] {
    const known = this.listenersOf.getOrInsertComputed(this.active, () => new Map());
    return known.getOrInsertComputed(type, () =>
      (type === "session_start" ? guardsFirst(this.active) : this.active).flatMap((extension) => {
        const handlers: Handlers<Type> = extension.handlers;
        return handlers[type]?.map((handler) => new Listener(extension, type, handler)) ?? [];
      }),
    ) as Listener<Type>[];
  }

  forgetListeners(): void {
    this.listenersOf.delete(this.active);
  }

  /** One for each name. A tool is the same object for as long as it stays registered. */
  get tools(): ExtensionTool[] {
    const tools = this.active.flatMap(({ tools }) => [...tools.values()]);
    return uniqueBy(tools, (tool) => tool.name);
  }

  /** Those of the bundled plugins, or those of the other extensions. */
  commands({ bundled }: { bundled: boolean }): Command[] {
    return this.active.filter((extension) => extension.bundled === bundled).flatMap(commandsOf);
  }

  /**
   * Of two on one key the later wins, but a bundled one never does.
   * The strongest come last, which also settles it where one key is spelled in two ways.
   */
  get shortcuts(): ExtensionShortcut[] {
    const weakestFirst = this.active.toSorted((a, b) => Number(b.bundled) - Number(a.bundled));
    const all = weakestFirst.flatMap((extension) =>
      [...extension.shortcuts].map(([key, shortcut]) => ({
        key,
        description: shortcut.description,
        extensionPath: extension.path,
        run: () => extension.attempt(`shortcut ${key}`, () => shortcut.handler(contextOf(extension))),
      })),
    );
    return uniqueBy(all.toReversed(), (shortcut) => shortcut.key).toReversed();
  }

  get flags(): (FlagDefinition & { name: string; extensionPath: string })[] {
    return this.active.flatMap(({ flags, path }) =>
      [...flags].map(([name, flag]) => ({ ...flag, name, extensionPath: path })),
    );
  }

  get mcpServers(): RegisteredMcpServer[] {
    return this.active.flatMap(({ mcpServers }) => [...mcpServers.values()]);
  }

  get secrets(): string[] {
    return this.active.flatMap(({ secrets }) => [...secrets]);
  }

  hides(path: string): boolean {
    return this.active.some(({ pathFilters }) => pathFilters.some((isHidden) => isHidden(path)));
  }

  get schemes(): ReadonlyMap<string, SchemeHandler> {
    return new Map(this.active.toReversed().flatMap(({ schemes }) => [...schemes]));
  }
}

/** Another extension may set a model to work as soon as the session starts. */
function guardsFirst(extensions: readonly Extension[]): Extension[] {
  const rank = ({ module }: Extension): number => (module?.contributes?.guard ? 0 : 1);
  return extensions.toSorted((a, b) => rank(a) - rank(b));
}

function commandsOf(extension: Extension): Command[] {
  return [...extension.commands].map(([name, command]) => {
    const complete = async (prefix: string): Promise<AutocompleteItem[]> =>
      (await extension.attempt(`command /${name}`, () => command.getArgumentCompletions?.(prefix))) ?? [];
    return {
      name,
      description: command.description,
      source: "extension",
      sourceInfo: extension.source.sourceInfo,
      run: (args) => extension.attempt(`command /${name}`, () => command.handler(args, commandContextOf(extension))),
      ...(command.getArgumentCompletions && { getArgumentCompletions: complete }),
    };
  });
}
