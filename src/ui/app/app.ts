import type { AgentSession } from "../../runtime/agent/agent-session.ts";
import type { AgentSessionRuntime } from "../../runtime/agent/session-runtime.ts";
import type { EditorSlot } from "../editor/editor-slot.ts";
import type { Transcript } from "../transcript/transcript.ts";
import type { ConfigurationView } from "./session/configuration-view.ts";
import type { SessionChanges } from "./session/session-changes.ts";
import type { SessionView } from "./session/session-view.ts";
import type { TerminalUI } from "./terminal-ui.ts";

/** The parts of the running interface, as commands and keys are handed them. It has no behaviour of its own. */
export interface App {
  readonly ui: TerminalUI;
  readonly transcript: Transcript;
  readonly editor: EditorSlot;
  readonly runtime: AgentSessionRuntime;
  /** The current one, so read it again after anything that may replace it. */
  readonly session: AgentSession;
  readonly view: SessionView;
  readonly configuration: ConfigurationView;
  readonly changes: SessionChanges;
  /** Starts something that the user asked for. What it throws is shown in the transcript. */
  attempt(work: () => unknown): void;
  quit(): void;
}
