// The interface that a person or a program drives a session by, as extensions reach it.

import type { ExtensionMode, SessionActions } from "./api/context.ts";
import type { ExtensionUI } from "./api/ui.ts";
import type { Command } from "./commands.ts";

/** Something that an extension threw, or got wrong, once it was running. */
export interface ExtensionError {
  extensionPath: string;
  /** The event's name, or what else was running, such as "command". */
  event: string;
  error: string;
  /** A bundled plugin refused what the user asked, so the message says all that there is to say. */
  refusal?: true;
}

/** What is left out falls back to that of a program with nobody to ask, which reports on stderr. */
export interface Frontend {
  mode: ExtensionMode;
  ui?: ExtensionUI;
  actions?: SessionActions;
  /** Built-in commands of its own. One with the name of a command of the session's takes that one's place. */
  commands?: readonly Command[];
  /** Where a command's result goes if there is no `ui`. */
  print?(text: string): void;
  /** Called once the agent is idle. */
  shutdown?(): void;
  onError?(error: ExtensionError): void;
}

export function describeExtensionError({ extensionPath, event, error, refusal }: ExtensionError): string {
  return refusal ? error : `Extension ${extensionPath} failed in ${event}: ${error}`;
}
