// The plain text of a Rich Text file.

const TOKEN = /((?:\\'[0-9a-f]{2})+)|\\([a-z]+)(-?\d+)? ?|\\([\s\S])|([{}])|([^\\{}\r\n]+)/gi;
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

export function toMarkdown(bytes: Uint8Array): string {
  const source = Buffer.from(bytes).toString("latin1");
  if (!source.startsWith("{\\rtf")) throw new Error("it does not start with {\\rtf");
  const page = /\\ansicpg(125\d|874|93[26]|949|950)\b/.exec(source)?.[1] ?? "1252";
  const decoder = new TextDecoder((DOUBLE_BYTE_PAGES[page] ?? `windows-${page}`) as Bun.Encoding);

  /** `standIns` is how many characters follow each \u, for readers that do not know Unicode. */
  let group = { isHidden: false, standIns: 1 };
  const outer: (typeof group)[] = [];
  let toSkip = 0;
  let text = "";
  for (const [, escapes, word, number, symbol, brace, plain] of source.matchAll(TOKEN)) {
    const control = word ?? symbol ?? "";
    const run = escapes ? Buffer.from(escapes.replaceAll("\\'", ""), "hex") : Buffer.from(plain ?? "", "latin1");
    const piece =
      control === "u"
        ? String.fromCharCode(Number(number))
        : (CHARACTERS.get(control) ?? decoder.decode(run.subarray(toSkip)));
    if (!group.isHidden) text += piece;
    toSkip = brace ? 0 : Math.max(0, toSkip - run.length);
    if (control === "u") toSkip = group.standIns;
    if (brace === "{") outer.push({ ...group });
    if (brace === "}") group = outer.pop() ?? group;
    if (control === "uc") group.standIns = Number(number);
    if (HIDDEN_GROUPS.has(control)) group.isHidden = true;
  }
  return text.trim();
}
