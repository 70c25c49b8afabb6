// The plain text of a Rich Text file.

import { type Mark, marked } from "./markdown.ts";

/** A run of text with its \'e9 escapes, a control word with its number, a control symbol, or a brace. */
const TOKEN = /(?:\\'[0-9a-f]{2}|[^\\{}\r\n]+)+|\\([a-z]+)(-?\d+)? ?|\\([\s\S])|[{}]/gi;
/** Groups that hold no text of the document. */
const HIDDEN_GROUPS = new Set([
  "*",
  "fonttbl",
  "colortbl",
  "stylesheet",
  "info",
  "listtable",
  "sp",
  "shprslt",
  "nonshppict",
]);
/** Groups that start with \* but hold text of the document. */
const WRAPPERS = new Set(["shpinst", "shppict", "mmath"]);
const MARKS = new Map<string, Mark | undefined>(
  Object.entries({
    super: "sup",
    up: "sup",
    sub: "sub",
    dn: "sub",
    strike: "strike",
    striked: "strike",
    deleted: "strike",
    nosupersub: undefined,
  } as const),
);
const CHARACTERS = new Map([
  ["par", "\n"],
  ["line", "\n"],
  ["row", "\n"],
  ["page", "\n"],
  ["\n", "\n"],
  ["\r", "\n"],
  ["tab", "\t"],
  ["nestcell", "; "],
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
/** Groups whose text is set apart in brackets, under this label. */
const ASIDES = new Map(
  Object.entries({
    footnote: "footnote",
    annotation: "comment",
    shptxt: "text box",
    header: "header",
    footer: "footer",
    fldinst: "field",
  }),
);
/** What stands for a group that cannot be shown as text. */
const PLACEHOLDERS = new Map(
  Object.entries({ pict: "[image]", object: "[embedded object, not shown]", moMath: "[equation, not shown]" }),
);
/** Encodings by a font's \fcharset and by the document's \ansicpg. */
const ENCODINGS: Record<string, string> = {
  77: "macintosh",
  128: "shift_jis",
  932: "shift_jis",
  129: "euc-kr",
  949: "euc-kr",
  134: "gbk",
  936: "gbk",
  136: "big5",
  950: "big5",
  65001: "utf-8",
};
const WINDOWS_PAGES: Record<string, number> = {
  161: 1253,
  162: 1254,
  163: 1258,
  177: 1255,
  178: 1256,
  186: 1257,
  204: 1251,
  222: 874,
  238: 1250,
};

/** What a pair of braces sets for the text between them. */
interface Group {
  isHidden: boolean;
  /** How many characters follow each \u, for readers that do not know Unicode. */
  standIns: number;
  font: string | undefined;
  isInCell?: boolean;
  mark?: Mark | undefined;
  /** What to show when the group ends. */
  closer?: string;
}

export function toMarkdown(bytes: Uint8Array): string {
  const source = Buffer.from(bytes).toString("latin1");
  if (!source.startsWith("{\\rtf")) throw new Error("it does not start with {\\rtf");
  const usual = decoderFor(/\\ansicpg(\d+)/.exec(source)?.[1]) ?? new TextDecoder("windows-1252");
  const fonts = source.matchAll(/\\f(\d+)(?:\\(?!f\d)\w+ ?){0,8}?\\fcharset(\d+)/g);
  const decoders = new Map(fonts.map(([, font, charset]) => [font, decoderFor(charset)]));
  const defaultFont = /\\deff(\d+)/.exec(source)?.[1];
  const outer: Group[] = [];
  let group: Group = { isHidden: false, standIns: 1, font: defaultFont };
  let standInsLeft = 0;
  let edges: (string | undefined)[] = [];
  const runs: { text: string; mark: Mark | undefined }[] = [];
  const show = (text: string): void => {
    const last = runs.at(-1);
    if (group.isHidden || !text) return;
    const mark = /^[\0\n]/.test(text) ? undefined : group.mark;
    if (last && last.mark === mark) last.text += text;
    else runs.push({ text, mark });
  };

  for (const [token, word, number, symbol] of source.matchAll(TOKEN)) {
    const control = word ?? symbol;
    if (token === "{") {
      outer.push(group);
      group = { ...group, closer: "" };
      standInsLeft = 0;
    } else if (token === "}") {
      const { closer = "" } = group;
      if (closer) group = { ...group, mark: undefined, isHidden: outer.at(-1)?.isHidden ?? false };
      show(closer);
      group = outer.pop() ?? group;
      standInsLeft = 0;
    } else if (control === undefined) {
      const run = bytesOf(token);
      show((decoders.get(group.font) ?? usual).decode(run.subarray(standInsLeft)));
      standInsLeft = Math.max(0, standInsLeft - run.length);
    } else if (control === "u") {
      show(String.fromCharCode(Number(number)));
      standInsLeft = group.standIns;
    } else if (control === "cellx") {
      edges.push(number);
    } else if (control === "trowd") {
      edges = [];
    } else if (control === "cell") {
      show(`\0${edges.shift() ?? ""}\0`);
    } else if (control === "intbl" || control === "pard") {
      group.isInCell = control === "intbl";
    } else if (group.isInCell && (control === "par" || control === "line")) {
      show(" ");
    } else if (control === "uc") {
      group.standIns = Number(number);
    } else if (control === "f" || control === "plain") {
      group.font = number ?? defaultFont;
      if (control === "plain") group.mark = undefined;
    } else if (MARKS.has(control)) {
      group.mark = number === "0" ? undefined : MARKS.get(control);
    } else if (WRAPPERS.has(control) || ASIDES.has(control)) {
      group.isHidden = outer.at(-1)?.isHidden ?? false;
      group.mark = undefined;
      if (ASIDES.has(control)) show(`[${ASIDES.get(control)}: `);
      if (ASIDES.has(control)) group.closer = "]";
    } else if (HIDDEN_GROUPS.has(control) || PLACEHOLDERS.has(control)) {
      group = { ...group, isHidden: true, closer: PLACEHOLDERS.get(control) ?? "" };
    } else {
      show(CHARACTERS.get(control) ?? "");
    }
  }
  return runs
    .map(({ text, mark }) => marked(text, mark))
    .join("")
    .replace(/(?:^.*\0.*\n?)+/gm, withColumns)
    .trim();
}

/** Each cell ends with its right edge between NULs. A merged cell passes several edges, and gets a tab for each. */
function withColumns(table: string): string {
  const edges = [...new Set(table.match(/\0-?\d*\0/g))].sort((a, b) => Number(a.slice(1, -1)) - Number(b.slice(1, -1)));
  let column = 0;
  return table.replace(/\0-?\d*\0|\n/g, (end) => {
    const from = column;
    column = edges.indexOf(end) + 1;
    return end === "\n" ? end : "\t".repeat(Math.max(1, column - from));
  });
}

function decoderFor(code = ""): TextDecoder | undefined {
  const page = WINDOWS_PAGES[code] ?? /^(125[0-8]|874)$/.exec(code)?.[0];
  const encoding = page ? `windows-${page}` : ENCODINGS[code];
  return encoding ? new TextDecoder(encoding as Bun.Encoding) : undefined;
}

/** Plain and escaped bytes are decoded together, since a double-byte character may be one of each. */
function bytesOf(run: string): Buffer {
  const unescaped = run.replace(/\\'(..)/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
  return Buffer.from(unescaped, "latin1");
}
