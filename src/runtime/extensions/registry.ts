// The active extensions taken together, with the rules for a name that two of them use.

import { Emitter } from "../../platform/emitter.ts";
import { uniqueBy } from "../../platform/unique.ts";
import type { SchemeHandler } from "../../tools/targets/scheme-router.ts";
import type { SourceInfo } from "../resources/source-info.ts";
import type { AutocompleteItem } from "./api/components.ts";
import type { FlagDefinition, FlagValue, PendingNamespace, RegisteredMcpServer } from "./api/extension-api.ts";
import type { Connection } from "./connection.ts";
import type { Contexts } from "./contexts.ts";
import type { Extension } from "./extension.ts";
import type { ExtensionTool } from "./tools/adapt-tool.ts";

export interface Member {
  extension: Extension;
  contexts: Contexts;
}

export interface ExtensionCommand {
  /** As it is typed. Commands of one name are told apart as `name:1`, `name:2`. */
  name: string;
  description?: string;
  sourceInfo: SourceInfo;
  /** False if the handler threw, which has then been reported. */
  run(args: string): Promise<boolean>;
  complete?(prefix: string): Promise<AutocompleteItem[]>;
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
  members: readonly Member[] = [];
  readonly #connection: Connection;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** One for each name. A tool is the same object for as long as it stays registered. */
  get tools(): ExtensionTool[] {
    const tools = this.members.flatMap(({ extension }) => [...extension.adaptedTools.values()]);
    return uniqueBy(tools, (tool) => tool.name);
  }

  get commands(): ExtensionCommand[] {
    const all = this.members.flatMap((member) => this.#commandsOf(member));
    return [...Map.groupBy(all, (command) => command.name).values()].flatMap((namesakes) =>
      namesakes.length === 1
        ? namesakes
        : namesakes.map((each, index) => ({ ...each, name: `${each.name}:${index + 1}` })),
    );
  }

  /**
   * Of two on one key the later wins, but a bundled one never does.
   * The strongest come last, which also settles it where one key is spelled in two ways.
   */
  get shortcuts(): ExtensionShortcut[] {
    const weakestFirst = this.members.toSorted((a, b) => Number(b.extension.bundled) - Number(a.extension.bundled));
    const all = weakestFirst.flatMap(({ extension, contexts }) =>
      [...extension.shortcuts].map(([key, shortcut]) => ({
        key,
        description: shortcut.description,
        extensionPath: extension.path,
        run: () => this.#connection.attempt(extension, `shortcut ${key}`, () => shortcut.handler(contexts.handler)),
      })),
    );
    return uniqueBy(all.toReversed(), (shortcut) => shortcut.key).toReversed();
  }

  get flags(): ExtensionFlag[] {
    return this.members.flatMap(({ extension }) =>
      [...extension.flags].map(([name, flag]) => ({ ...flag, name, extensionPath: extension.path })),
    );
  }

  get mcpServers(): RegisteredMcpServer[] {
    return this.members.flatMap(({ extension }) => [...extension.mcpServers.values()]);
  }

  get pendingNamespaces(): PendingNamespace[] {
    return this.members.flatMap(({ extension }) => [...extension.pendingNamespaces.values()]);
  }

  get secrets(): string[] {
    return this.members.flatMap(({ extension }) => [...extension.secrets]);
  }

  get schemes(): ReadonlyMap<string, SchemeHandler> {
    return new Map(this.members.toReversed().flatMap(({ extension }) => [...extension.schemes]));
  }

  #commandsOf({ extension, contexts }: Member): ExtensionCommand[] {
    return [...extension.commands].map(([name, command]) => {
      const attempt = <Result>(work: () => Result): Promise<Awaited<Result> | undefined> =>
        this.#connection.attempt(extension, `command /${name}`, work);
      const run = async (args: string): Promise<true> => {
        await command.handler(args, contexts.command());
        return true;
      };
      const complete = async (prefix: string): Promise<AutocompleteItem[]> =>
        (await attempt(() => command.getArgumentCompletions?.(prefix))) ?? [];
      return {
        name,
        description: command.description,
        sourceInfo: extension.source.sourceInfo,
        run: async (args) => (await attempt(() => run(args))) ?? false,
        ...(command.getArgumentCompletions && { complete }),
      };
    });
  }
}
