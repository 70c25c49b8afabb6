// The one writer of the user's files. It asks the extensions, commits, and tells them.

import { accessSync, constants, existsSync, lstatSync, readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type Diagnostic, tryOr, UserError } from "../../platform/errors.ts";
import { ancestorsOf } from "../../platform/paths.ts";
import type { TextVersions } from "../edit/change-details.ts";
import { ensureOwnDirectory, ownTemporaryRoot } from "../output/spill-store.ts";
import type { ToolInput } from "../tool.ts";
import type { FileChange, NamedChange } from "./file-change.ts";
import { refusal } from "./file-errors.ts";
import { displayPath, realPathOf } from "./file-path.ts";

export interface FileChangeSet {
  /** The call that makes the change, if one does. */
  toolCallId?: string | undefined;
  changes: readonly NamedChange[];
  /** The change as a unified diff, and as the rows that `edit` has in its details. */
  preview(): Promise<{ patch: string; diff: string }>;
}

/** A call as guards are shown it, for a file that the real call does not name. */
export interface GuardedCall {
  toolName: "edit" | "write";
  toolCallId: string;
  parentToolCallId: string;
  input: ToolInput & { path: string };
}

/** `guard` and `review` give the reason if the change is refused. */
export interface WriterHooks {
  guard(call: GuardedCall): Promise<string | undefined>;
  review(changeSet: FileChangeSet): Promise<string | undefined>;
  announce(changeSet: FileChangeSet): Promise<unknown>;
}

export interface WriteOrigin {
  toolCallId?: string | undefined;
  signal?: AbortSignal | undefined;
  /** The files as the model sees them, where that is not their bytes: a notebook's cells, or an archive's member. */
  texts?: readonly TextVersions[] | undefined;
}

export class FileWriter {
  constructor(
    private readonly cwd: string,
    private readonly agentDir: string,
    private readonly hooks?: WriterHooks,
  ) {}

  /** Gives each change its real path. A link is followed, unless the link itself is what changes. */
  locate(changes: readonly FileChange[]): NamedChange[] {
    const located = changes.map(({ path: written, before, after }) => {
      const given = resolve(this.cwd, written);
      if (!before && !after) throw new UserError(`The change of ${written} needs a \`before\` or an \`after\`.`);
      const follows = after && !after.isLink && !before?.isLink;
      const path = follows ? realPathOf(given) : join(realPathOf(dirname(given)), basename(given));
      return { path, name: displayPath(given, this.cwd), before, after };
    });
    const twins = [...Map.groupBy(located, ({ path }) => path).values()].find((group) => group.length > 1);
    if (twins) throw new UserError(`${twins.map(({ name }) => name).join(" and ")} are one file. Change it once.`);
    return located;
  }

  /** Asks the `tool_call` guards about files that a call reaches without naming them. */
  async askGuards(
    toolName: GuardedCall["toolName"],
    inputs: readonly GuardedCall["input"][],
    parentToolCallId = "",
  ): Promise<void> {
    for (const [index, input] of inputs.entries()) {
      const toolCallId = `${parentToolCallId}/file-${index + 1}`;
      const reason = await this.hooks?.guard({ toolName, toolCallId, parentToolCallId, input });
      if (reason !== undefined) throw refusal(reason);
    }
  }

  /** Makes all of the changes or, throwing, none. */
  async write(named: readonly NamedChange[], { toolCallId, signal, texts }: WriteOrigin = {}): Promise<void> {
    const { commitChanges } = await import("./commit.ts");
    const changes = named.map(withModeBefore);
    const preview: FileChangeSet["preview"] = async () => {
      const { describeChanges, textVersionsOf } = await import("../edit/change-details.ts");
      return describeChanges(texts ?? changes.map(textVersionsOf));
    };
    const changeSet = { toolCallId, changes, preview };
    signal?.throwIfAborted();
    const reason = await this.hooks?.review(changeSet);
    if (reason !== undefined) throw refusal(reason);
    signal?.throwIfAborted();
    commitChanges(changes, journalDirOf(this.agentDir));
    await this.hooks?.announce(changeSet);
  }
}

function withModeBefore(change: NamedChange): NamedChange {
  const { path, before } = change;
  const status = before && !before.isLink ? lstatSync(path, { throwIfNoEntry: false }) : undefined;
  return before && status ? { ...change, before: { ...before, mode: status.mode & 0o7777 } } : change;
}

/** The temporary directory stands in for an agent directory that is read-only, as it often is in a container. */
function journalDirOf(agentDir: string): string {
  const usual = join(agentDir, "journal");
  try {
    accessSync(ancestorsOf(usual).find(existsSync) ?? usual, constants.W_OK);
    return usual;
  } catch {
    const root = ownTemporaryRoot();
    return tryOr(() => ensureOwnDirectory(root)) ? join(root, "journal") : usual;
  }
}

/** Takes back any change that a killed atomic left half made. */
export async function settleInterruptedChanges(agentDir: string): Promise<Diagnostic[]> {
  const directory = journalDirOf(agentDir);
  if (!existsSync(directory) || readdirSync(directory).length === 0) return [];
  return (await import("./journal.ts")).settleJournals(directory);
}
