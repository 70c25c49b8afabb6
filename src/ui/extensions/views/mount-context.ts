import type { Theme } from "../../../render/theme/theme.ts";
import type { Terminal } from "../../terminal/terminal.ts";

/** What an extension's view is mounted with. */
export interface MountContext {
  theme: Theme;
  terminal: Pick<Terminal, "kittyKeyboard" | "onKeyRelease">;
  /** It has something new to show. */
  changed(): void;
  /** It threw. This may be called in the middle of a frame. */
  failed(error: unknown): void;
}
