// The plain text of a Rich Text file.

/** A run of text with its \'e9 escapes, a control word with its number, a control symbol, or a brace. */
const TOKEN = /(?:\\'[0-9a-f]{2}|[^\\{}\r\n]+)+|\\([a-z]+)(-?\d+)? ?|\\([\s\S])|[{}]/gi;
/** Groups that hold no text of the document. */
const HIDDEN_GROUPS = new Set(["*", "fonttbl", "colortbl", "stylesheet", "info", "pict", "object", "listtable"]);
const CHARACTERS = new Map([
  ["par", "\n"],
  ["line", "\n"],
  ["row", "\n"],
  ["page", "\n"],
  ["\n", "\n"],
  ["\r", "\n"],
  ["tab", "\t"],
  ["cell", "\t"],
  ["~", " "],
  ["_", "-"],
  ["emdash", "—"],
  ["endash", "–"],
  ["bullet", "•"],
  ["lquote", "‘"],
  ["rquote", "’"],
  ["ldblquote", "“"],
  ["rdblquote", "”"],
  ["\\", "\\"],
  ["{", "{"],
  ["}", "}"],
]);
const DOUBLE_BYTE_PAGES: Record<string, string> = { 932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5" };

/** What a pair of braces sets for the text between them. */
interface Group {
  isHidden: boolean;
  /** How many characters follow each \u, for readers that do not know Unicode. */
  standIns: number;
}

export function toMarkdown(bytes: Uint8Array): string {
  const source = Buffer.from(bytes).toString("latin1");
  if (!source.startsWith("{\\rtf")) throw new Error("it does not start with {\\rtf");
  const decoder = codePageOf(source);
  const outer: Group[] = [];
  let group: Group = { isHidden: false, standIns: 1 };
  let standInsLeft = 0;
  let text = "";
  const show = (piece: string): void => {
    if (!group.isHidden) text += piece;
  };

  for (const [token, word, number, symbol] of source.matchAll(TOKEN)) {
    const control = word ?? symbol;
    if (token === "{") {
      outer.push({ ...group });
      standInsLeft = 0;
    } else if (token === "}") {
      group = outer.pop() ?? group;
      standInsLeft = 0;
    } else if (control === undefined) {
      const run = bytesOf(token);
      show(decoder.decode(run.subarray(standInsLeft)));
      standInsLeft = Math.max(0, standInsLeft - run.length);
    } else if (control === "u") {
      show(String.fromCharCode(Number(number)));
      standInsLeft = group.standIns;
    } else if (control === "uc") {
      group.standIns = Number(number);
    } else if (HIDDEN_GROUPS.has(control)) {
      group.isHidden = true;
    } else {
      show(CHARACTERS.get(control) ?? "");
    }
  }
  return text.trim();
}

function codePageOf(source: string): TextDecoder {
  const page = /\\ansicpg(125\d|874|93[26]|949|950)\b/.exec(source)?.[1] ?? "1252";
  return new TextDecoder((DOUBLE_BYTE_PAGES[page] ?? `windows-${page}`) as Bun.Encoding);
}

/** Plain and escaped bytes are decoded together, since a double-byte character may be one of each. */
function bytesOf(run: string): Buffer {
  const unescaped = run.replace(/\\'(..)/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
  return Buffer.from(unescaped, "latin1");
}
