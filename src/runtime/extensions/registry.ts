// The active extensions taken together, with the rules for a name that two of them use.

import { Emitter } from "../../platform/emitter.ts";
import { uniqueBy } from "../../platform/unique.ts";
import type { SchemeHandler } from "../../tools/targets/scheme-router.ts";
import type { AutocompleteItem } from "./api/components.ts";
import type { RegisteredMcpServer } from "./api/events/session.ts";
import type { FlagDefinition, FlagValue, PendingNamespace } from "./api/extension-api.ts";
import type { Bindings } from "./bindings.ts";
import type { Command } from "./commands.ts";
import type { Contexts } from "./contexts.ts";
import type { Extension } from "./extension.ts";
import type { ExtensionTool } from "./tools/adapt-tool.ts";

export interface ActiveExtension {
  extension: Extension;
  contexts: Contexts;
}

export interface ExtensionShortcut {
  /** In lower case, such as "ctrl+alt+p". */
  key: string;
  description?: string;
  extensionPath: string;
  run(): Promise<unknown>;
}

export interface ExtensionFlag extends FlagDefinition {
  name: string;
  extensionPath: string;
}

export type RegistryChange = "tools" | "commands" | "shortcuts" | "schemes";

export class Registry {
  /** Tells of what changes after loading. */
  readonly changes = new Emitter<RegistryChange>();
  /** What the command line gave. */
  flagValues: ReadonlyMap<string, FlagValue> = new Map();
  /** In load order. */
  active: readonly ActiveExtension[] = [];
  readonly #bindings: Bindings;

  constructor(bindings: Bindings) {
    this.#bindings = bindings;
  }

  /** One for each name. A tool is the same object for as long as it stays registered. */
  get tools(): ExtensionTool[] {
    const tools = this.active.flatMap(({ extension }) => [...extension.adaptedTools.values()]);
    return uniqueBy(tools, (tool) => tool.name);
  }

  /** Those of the bundled plugins, or those of the other extensions. */
  commands({ bundled }: { bundled: boolean }): Command[] {
    return this.active.flatMap((each) => (each.extension.bundled === bundled ? this.#commandsOf(each) : []));
  }

  /**
   * Of two on one key the later wins, but a bundled one never does.
   * The strongest come last, which also settles it where one key is spelled in two ways.
   */
  get shortcuts(): ExtensionShortcut[] {
    const weakestFirst = this.active.toSorted((a, b) => Number(b.extension.bundled) - Number(a.extension.bundled));
    const all = weakestFirst.flatMap(({ extension, contexts }) =>
      [...extension.shortcuts].map(([key, shortcut]) => ({
        key,
        description: shortcut.description,
        extensionPath: extension.path,
        run: () => this.#bindings.attempt(extension, `shortcut ${key}`, () => shortcut.handler(contexts.handler)),
      })),
    );
    return uniqueBy(all.toReversed(), (shortcut) => shortcut.key).toReversed();
  }

  get flags(): ExtensionFlag[] {
    return this.active.flatMap(({ extension }) =>
      [...extension.flags].map(([name, flag]) => ({ ...flag, name, extensionPath: extension.path })),
    );
  }

  get mcpServers(): RegisteredMcpServer[] {
    return this.active.flatMap(({ extension }) => [...extension.mcpServers.values()]);
  }

  get pendingNamespaces(): PendingNamespace[] {
    return this.active.flatMap(({ extension }) => [...extension.pendingNamespaces.values()]);
  }

  get secrets(): string[] {
    return this.active.flatMap(({ extension }) => [...extension.secrets]);
  }

  hides(path: string): boolean {
    return this.active.some(({ extension }) => extension.pathFilters.some((isHidden) => isHidden(path)));
  }

  get schemes(): ReadonlyMap<string, SchemeHandler> {
    return new Map(this.active.toReversed().flatMap(({ extension }) => [...extension.schemes]));
  }

  #commandsOf({ extension, contexts }: ActiveExtension): Command[] {
    return [...extension.commands].map(([name, command]) => {
      const attempt = <Result>(work: () => Result): Promise<Awaited<Result> | undefined> =>
        this.#bindings.attempt(extension, `command /${name}`, work);
      const complete = async (prefix: string): Promise<AutocompleteItem[]> =>
        (await attempt(() => command.getArgumentCompletions?.(prefix))) ?? [];
      return {
        name,
        description: command.description,
        source: "extension",
        sourceInfo: extension.source.sourceInfo,
        run: (args) => attempt(() => command.handler(args, contexts.command())),
        ...(command.getArgumentCompletions && { getArgumentCompletions: complete }),
      };
    });
  }
}
