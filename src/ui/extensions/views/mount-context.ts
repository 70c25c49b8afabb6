import type { Terminal } from "../../terminal/terminal.ts";
import type { Transcript } from "../../transcript/transcript.ts";
import type { ViewContext } from "../../widgets/view-context.ts";

/** What a React element or an extension's line component is mounted with. */
export interface MountContext extends ViewContext {
  terminal: Pick<Terminal, "columns" | "rows" | "cellSize" | "kittyKeyboard" | "onKeyRelease" | "lend">;
  /** The session's, once there is one. */
  transcript?: Transcript;
  /** Set where the view is a dialog. `deadline` is when it closes by itself. */
  dialog?: { close(): void; deadline?: number; fullscreen?: boolean };
  /** It has something new to show. */
  changed(): void;
  /** It threw. This may be called in the middle of a frame. */
  failed(error: unknown): void;
}
