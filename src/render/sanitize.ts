// Text from a model, a tool or a file passes through here on its way to the terminal.

/** Whole escape sequences. A string sequence must end on its own line, so that an open one hides nothing. */
const ESCAPES =
  /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|(?:\x1b[\]PX^_]|[\x90\x9d-\x9f])[^\x07\x1b\x90\x9c-\x9f\n]*(?:\x07|\x1b\\|\x9c)|\x1b[ -/]*[0-~]/;
/** Control characters but LF and tab, and the marks that reorder text. */
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/;
const STYLES = /\x1b\[[\d;:]*m|\x1b\]8;[ -:<-~]*;[^\x00-\x1f\x7f-\x9f]*(?:\x07|\x1b\\)/;

const UNSAFE = new RegExp(`${ESCAPES.source}|${CONTROLS.source}`, "g");
const STYLE_OR_UNSAFE = new RegExp(`(${STYLES.source})|${UNSAFE.source}|\\n`, "g");
const EACH_CONTROL = new RegExp(CONTROLS.source, "g");
const LINE_BREAKS = /\r\n?|[\u2028\u2029]/g;
const NEEDS_CLEANING = new RegExp(`[${CONTROLS.source.slice(1, -1)}\\u2028\\u2029]`);
const TAB = "    ";
const CONTROL_PICTURES = 0x2400;

/** Printable text and LF only. */
export function sanitize(text: string): string {
  return withoutControls(text).replaceAll("\t", TAB);
}

/** `sanitize`, but tabs stay, for a file that we write. */
export function withoutControls(text: string): string {
  return (NEEDS_CLEANING.test(text) ? text.replace(LINE_BREAKS, "\n").replace(UNSAFE, "") : text).toWellFormed();
}

/** `sanitize`, on one line. */
export function sanitizeLine(text: string): string {
  return sanitize(text).replaceAll("\n", " ");
}

/** For a program's output. A carriage return starts the line again, as in a progress bar, and tabs stay. */
export function sanitizeOutput(text: string): string {
  const lastDrawn = (line: string): string => line.split("\r").findLast((drawn) => sanitize(drawn) !== "") ?? "";
  return withoutControls(text.includes("\r") ? text.split("\n").map(lastDrawn).join("\n") : text);
}

/** `sanitize` for a command or a path, of which nothing may be hidden: controls are shown by their pictures. */
export function showControls(text: string): string {
  const picture = (control: string): string =>
    control < " " ? String.fromCharCode(CONTROL_PICTURES + control.charCodeAt(0)) : "\ufffd";
  return sanitize(text.replaceAll("\r\n", "\n").replace(EACH_CONTROL, picture));
}

/** One row that an extension drew: its colours and links stay, and nothing else that acts on the terminal does. */
export function sanitizeStyledRow(row: string): string {
  return row.replace(STYLE_OR_UNSAFE, "$1").replaceAll("\t", TAB);
}

/** For text that the user is asked to approve. Whatever is invisible, or passes for a space or a line end, is named. */
export function revealControls(text: string): string {
  return text.replace(/(?![ \t\n])[\p{Cc}\p{Cf}\p{Z}]/gu, (sign) =>
    sign < " " ? showControls(sign) : `<U+${sign.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}>`,
  );
}

/** Text that may be styled. It loses its colours, and its other controls are shown. */
export function plainText(text: string): string {
  return showControls(text.replace(/\x1b\[[\d;:]*m/g, ""));
}
