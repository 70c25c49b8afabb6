// What the task runner needs of the session above it and of those below it. src/sdk/child-session.ts supplies both.

import type { Unsubscribe } from "../../platform/emitter.ts";
import type { Model, ModelChoice } from "../../providers/model.ts";
import type { SessionEvent } from "../agent/events.ts";
import type { AnyToolDefinition } from "../extensions/api/tools.ts";
import type { Skill } from "../resources/skills.ts";
import type { EntryLink, UsageEntry } from "../session/entries.ts";
import type { SessionManager } from "../session/session-manager.ts";
import type { TaskOptions } from "./api.ts";

export interface ModelPlan extends ModelChoice {
  fallbackModels: string[];
}

export interface ChildSpec extends ModelPlan {
  options: TaskOptions;
  cwd: string;
  sessionManager: SessionManager;
  /** To go in the prompt whole. */
  skills: readonly Skill[];
  /** The tools that only this child has. */
  ownTools: readonly AnyToolDefinition[];
}

export interface ChildSession {
  readonly model: Model | undefined;
  readonly toolNames: readonly string[];
  /** Settles once the child has nothing left to do. */
  prompt(text: string): Promise<void>;
  steer(text: string): Promise<void>;
  abort(): Promise<void>;
  subscribe(listener: (event: SessionEvent) => void): Unsubscribe;
  dispose(): Promise<void>;
}

export interface ParentSession {
  readonly cwd: string;
  readonly sessionManager: SessionManager;
  readonly choice: ModelChoice | undefined;
  readonly skills: readonly Skill[];
  /** Whether an extension of the user's vets its tool calls, or stands in for a built-in tool. */
  readonly guarded: boolean;
  /** Throws if there is no such model. */
  findModel(pattern: string): ModelChoice;
  hasCredentials(model: Model): boolean;
  appendUsage(record: Omit<UsageEntry, "type" | keyof EntryLink>): void;
  createChild(spec: ChildSpec): Promise<ChildSession>;
}
