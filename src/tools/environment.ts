import type { SecretMasker } from "../platform/secrets/masker.ts";
import type { ToolResultMessage } from "../providers/messages.ts";
import type { Model, ThinkingLevel } from "../providers/model.ts";
import type { QuestionUI } from "./ask-user/questions.ts";
import type { FileWriter } from "./files/writer.ts";
import type { SpillStore } from "./output/spill-store.ts";
import type { ShellWrapper } from "./shell/operations.ts";
import type { SchemeRouter } from "./targets/scheme-router.ts";

interface ToolSettings {
  shellPath?: string | undefined;
  shellCommandPrefix?: string | undefined;
  bashInterceptor: { enabled: boolean };
  search: { contextBefore: number; contextAfter: number };
  images: { autoResize: boolean };
}

/** What the built-in tools need of their session. Members are read at each call, so they may be getters. */
export interface ToolEnvironment {
  readonly cwd: string;
  readonly sessionId: string;
  readonly model: Model | undefined;
  readonly thinkingLevel: ThinkingLevel;
  readonly settings: ToolSettings;
  readonly writer: FileWriter;
  /** Undefined while there is nobody to ask. */
  readonly ui?: QuestionUI | undefined;
  readonly spills: SpillStore;
  readonly schemes: SchemeRouter;
  /** Every result is masked. A tool masks for itself before it cuts text or writes a log. */
  readonly secrets: SecretMasker;
  /** Every command runs through this, so that a sandbox covers it. */
  readonly wrapShell: ShellWrapper;
  /** Whether walks and listings must leave this path out. */
  isHidden(path: string): boolean;
  isToolActive(name: string): boolean;
  /** The `details` of the tool results on the session's branch, oldest first. They let tags outlive the process. */
  pastDetails(): Iterable<unknown>;
  /** Tells of a move to another point in the session, after which `pastDetails` are others. */
  onBranchChange?(listener: () => void): void;
  /** The tool results that the model is sure to be sent with the next request, oldest first. */
  resultsInContext(): readonly ToolResultMessage[];
}
