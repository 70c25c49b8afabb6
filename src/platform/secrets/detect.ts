// Finds secrets by their shape, in text of unknown origin. Each rule takes time in proportion to the text.
// None looks behind, which would take the pattern off the engine's fast path.

import { isEncodedLine } from "./encodings.ts";
import { couldBeSecret, isPlain, isSecretName, isStandIn, looksRandom } from "./heuristics.ts";
import { TOKEN_FORMATS } from "./token-formats.ts";
import { type Finding, generatedWords, type Span } from "./words.ts";

const FORMAT_NAMES = Object.keys(TOKEN_FORMATS);
const FORMATS = Object.values(TOKEN_FORMATS).map(({ source }) => `(${source})`);
const TOKEN = new RegExp(`(?:\\b|\\\\n)(?:${FORMATS.join("|")})`, "g");
const SHORTEST_TOKEN = 16;
const LABEL = /([\w.-]+)\\?["']?\]?\s*(?::=|=>|[:=])\s*\\?(["'`]?)$/;
/** A bare `key` or `token` is as often a map's key or a parser's token. */
const SPECIFIC_LABEL = /secret|passw|(?:api|access|auth|private|account|refresh|session|bot)[_-]?(?:key|token)/i;
const AUTHORIZATION = /(?:\bBearer|Authorization\W{1,4}(?:Basic|token)) $/i;
const LABEL_CHARS = 64;
const URL_PASSWORD = /:\/\/[^\s:/@"'`]{0,128}:([^\s/"'`]{1,256})@[\w[$]/g;
const SAMPLE_PASSWORD = /^(?:my|your)?[_-]?(?:pass(?:w(?:or)?d)?|pwd?|secret|token|bar|.{1,2})$/i;
const VARIABLE =
  /(?:KEY|TOKEN|SECRET|PASS|PWD)[A-Z\d_]{0,40}=(?:"([^"\n]{6,999})"|'([^'\n]{6,999})'|([^\s"'`;,\\()]{6,}))/g;
const KEY_START = /-----BEGIN[A-Z\d ]{0,20} PRIVATE KEY(?: BLOCK)?-----/g;
/** A line of a key, also behind a line number or in a string literal. */
const KEY_LINE = /(^|[^A-Za-z\d+/])([A-Za-z\d+/]+={0,2})(?:\\r)?["'`,;+\\\s]{0,20}$/;
const KEY_HEADER = /(?:Proc-Type|DEK-Info|Version|Comment):|^[\d\W]{0,12}$/;
const LONGEST_KEY = 16_384;

export function detectSecrets(text: string, words = generatedWords(text)): Finding[] {
  // Most texts are short and hold nothing, and setting the four searches up would cost more than running them.
  const hasMarker = text.includes(" PRIVATE KEY") || text.includes("://");
  if (!hasMarker && text.search(VARIABLE) < 0) return words.length > 0 ? [...tokens(text, words)] : [];
  return [...privateKeys(text), ...variables(text), ...urlPasswords(text), ...tokens(text, words)];
}

/** Each line of a key is a finding of its own, so that lines keep their numbers and a part of a key is found too. */
export function* privateKeys(text: string): Generator<Finding> {
  if (!text.includes(" PRIVATE KEY")) return;
  for (const { 0: marker, index } of text.matchAll(KEY_START)) {
    let at = index + marker.length;
    const [body = ""] = text.slice(at, at + LONGEST_KEY).split("-----", 1);
    // A key in a variable often has spaces for line breaks.
    const breaks = /\n|\\n/.test(body) ? /(\n|\\n)/ : /( )/;
    let hasBegun = false;
    for (const line of body.split(breaks)) {
      const start = at;
      at += line.length;
      if (line === "\\n" || KEY_HEADER.test(line)) continue;
      const match = KEY_LINE.exec(line);
      const [, before = "", run] = match ?? [];
      if (!match || !run || !(looksRandom(run) || (hasBegun && !/[A-Za-z] /.test(line)))) break;
      hasBegun = true;
      const first = start + match.index + before.length;
      yield { name: "private-key", start: first, end: first + run.length };
    }
  }
}

/** How much of the end of a stream must wait for more, because it may be the first part of a secret. */
export function unfinishedLength(text: string): number {
  const end = text.slice(-LONGEST_KEY);
  const key = end.lastIndexOf("-----BEGIN");
  if (key >= 0 && !end.includes("-----END", key)) return end.length - key;
  const line = end.slice(Math.max(end.lastIndexOf("\n"), end.lastIndexOf("\r")) + 1);
  const lines = end.slice(0, Math.max(0, end.length - line.length - 1));
  let start = lines.length;
  while (start > 0 && isEncodedLine(lines.slice(lines.lastIndexOf("\n", start - 1) + 1, start))) {
    start = lines.lastIndexOf("\n", start - 1);
  }
  if (start < lines.length) return end.length - start - 1;
  // A test runner's row of dots would otherwise not show until it ended.
  if (line.length < end.length || text.length === end.length) return line.replace(/^\s*\.[.\s]*/, "").length;
  return Math.min(line.length - 1 - Math.max(line.lastIndexOf(" "), line.lastIndexOf(",")), LONGEST_KEY / 4);
}

/** `DB_PASSWORD=…`, as `env` and dotenv files spell it. */
function* variables(text: string): Generator<Finding> {
  for (const match of text.matchAll(VARIABLE)) {
    const value = match[1] ?? match[2] ?? match[3] ?? "";
    const equals = match.index + match[0].indexOf("=");
    const name = /\w+$/.exec(text.slice(Math.max(0, equals - LABEL_CHARS), equals))?.[0] ?? "";
    const isExpression = /^[\w$]+[.[]|^[=/<{[]/.test(value) || text[match.index + match[0].length] === "(";
    if (!isSecretName(name) || !couldBeSecret(value) || isPlain(value) || (isExpression && match[3])) continue;
    const start = equals + (match[3] ? 1 : 2);
    yield { name, start, end: start + value.length };
  }
}

function* urlPasswords(text: string): Generator<Finding> {
  if (!text.includes("://")) return;
  for (const { 0: whole, 1: password = "", index } of text.matchAll(URL_PASSWORD)) {
    if (isStandIn(password) || SAMPLE_PASSWORD.test(password)) continue;
    const end = index + whole.length - 2;
    yield { name: "url-password", start: end - password.length, end };
  }
}

/** Known formats, and generated values behind a name that says what they are. */
function tokens(text: string, words: readonly Span[]): Finding[] {
  const found: Finding[] = [];
  for (const { text: word, start: index } of words) {
    const end = index + word.length;
    if (isBasicLogin(text, index, word)) found.push({ name: "authorization", start: index, end });
    if (word.length < SHORTEST_TOKEN) continue;
    const offset = text[index - 1] === "\\" ? index - 1 : index;
    const candidate = text.slice(offset, index + word.length);
    for (let match = TOKEN.exec(candidate); match; match = TOKEN.exec(candidate)) {
      const group = match.findIndex((value, position) => position > 0 && value !== undefined);
      const token = match[group] ?? "";
      const end = offset + match.index + match[0].length;
      if (!isPlain(token.slice(1)) || token.startsWith("A") || /\d{9}/.test(token)) {
        if (!isStandIn(token)) found.push({ name: FORMAT_NAMES[group - 1] ?? "token", start: end - token.length, end });
      }
    }
    const start = index + (/^[\w.-]*=(?=[^=])/.exec(word)?.[0].length ?? 0);
    const name = labelOf(text.slice(Math.max(0, start - LABEL_CHARS), start), text.slice(start, end + 1));
    if (name && looksRandom(text.slice(start, end))) found.push({ name, start, end });
  }
  return found;
}

/** As `curl -v` shows it. With a short password, it is too short to look random. */
function isBasicLogin(text: string, start: number, word: string): boolean {
  const login = text.endsWith("uthorization: Basic ", start) ? Buffer.from(word, "base64").toString() : "";
  const password = /^[ -9;-~]+:([ -~]+)$/.exec(login)?.[1];
  return password !== undefined && !SAMPLE_PASSWORD.test(password);
}

function labelOf(before: string, value: string): string | undefined {
  if (!/key|token|secret|pass|auth|bearer/i.test(before)) return undefined;
  if (AUTHORIZATION.test(before)) return "authorization";
  const [, name = "", quote] = LABEL.exec(before) ?? [];
  const isCode = !quote && /^[\w$]+\.[A-Za-z_]|[([]$/.test(value);
  return SPECIFIC_LABEL.test(name) && !isCode && isSecretName(name) ? name : undefined;
}
