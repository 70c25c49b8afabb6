/** Each mode that we change, as the sequences that set and unset it. They are unset in the opposite order. */
const MODES: Record<string, [on: string, off: string]> = {
  savedTitle: ["\x1b[22;0t", "\x1b[23;0t"],
  alternateScreen: ["\x1b[?1049h", "\x1b[?1049l"],
  hiddenCursor: ["\x1b[?25l", "\x1b[?25h"],
  noAutoWrap: ["\x1b[?7l", "\x1b[?7h"],
  bracketedPaste: ["\x1b[?2004h", "\x1b[?2004l"],
  // Flags 1 and 4: unambiguous keys, with the physical key beside a layout's. Kitty keeps them for each screen.
  kittyKeyboard: ["\x1b[>5u", "\x1b[<u"],
  modifyOtherKeys: ["\x1b[>4;2m", "\x1b[>4;0m"],
  focusReports: ["\x1b[?1004h", "\x1b[?1004l"],
  colorSchemeReports: ["\x1b[?2031h", "\x1b[?2031l"],
  mouse: ["\x1b[?1000h\x1b[?1002h\x1b[?1006h", "\x1b[?1002l\x1b[?1000l\x1b[?1006l"],
};

/** What a frame that was cut short may have left: a synchronized update, a style, a link. */
const END_FRAME = "\x1b[?2026l\x1b[0m\x1b]8;;\x07";

export const ENTER_MODES = Object.values(MODES).reduce((sequences, [on]) => sequences + on, "");
export const LEAVE_MODES = Object.values(MODES).reduceRight((sequences, [, off]) => sequences + off, END_FRAME);

/** Kitty's flag 2, beside our usual ones. */
export function reportKeyReleases(wanted: boolean): string {
  return `\x1b[=${wanted ? 7 : 5};1u`;
}

export const QUERY_BACKGROUND = "\x1b]11;?\x07";
/** Whether it speaks Kitty's keyboard protocol, and the size of its cells. */
export const QUERY_FEATURES = "\x1b[?u\x1b[16t";
