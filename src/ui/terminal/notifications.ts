import type { Environment } from "../../platform/environment.ts";
import { APP_NAME } from "../../platform/product.ts";
import { sanitizeLine } from "../../render/sanitize.ts";

const BELL = "\x07";
const MAX_LENGTH = 200;

/** A desktop notification in the dialect of this terminal; a bell where it has none, or tmux is in between. */
export function notificationSequence(message: string, env: Environment = process.env): string {
  const text = sanitizeLine(message).slice(0, MAX_LENGTH);
  const terminal = `${env.TERM} ${env.TERM_PROGRAM}`;
  if (env.TMUX) return BELL;
  if (/kitty/.test(terminal)) return `\x1b]99;;${APP_NAME}: ${text}\x1b\\`;
  if (/iterm|wezterm|ghostty/i.test(terminal)) return `\x1b]9;${APP_NAME}: ${text}${BELL}`;
  if (/foot|rxvt/.test(terminal)) return `\x1b]777;notify;${APP_NAME};${text}${BELL}`;
  return BELL;
}

export function titleSequence(title: string): string {
  return `\x1b]0;${sanitizeLine(title).slice(0, MAX_LENGTH)}${BELL}`;
}

/** The busy mark in the terminal's tab. */
export function progressSequence(busy: boolean): string {
  return `\x1b]9;4;${busy ? 3 : 0}${BELL}`;
}
