// The secrets that are known by value: atomic's own, the environment's, and those in files that work has come near.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { tryOr } from "../errors.ts";
import { ancestorsOf, canonicalPath, expandHome, resolvePath } from "../paths.ts";
import {
  credentialFilesInDiff,
  credentialFilesUnder,
  isCredentialFile,
  type Secret,
  secretsInEnvironment,
  secretsInFile,
  secretsOf,
  usualCredentialFiles,
} from "./credential-files.ts";
import { detectSecrets } from "./detect.ts";
import { anySpelling, findEncoded } from "./encodings.ts";
import { isPlain } from "./heuristics.ts";
import { type Finding, generatedWords } from "./words.ts";

const MAX_FILE_BYTES = 1024 ** 2;
/** More folders than a command names. The rest are in a script or a document that it quotes. */
const MAX_FOLDERS = 8;
/** Less of a secret than this tells nothing. */
const SHORTEST_SECRET = 8;
/** A longer value is known by its start. */
const LONGEST_PATTERN = 1_000;
const LONGEST_PATH = 1_000;
/** Folders are listed again after this long, in case another program has changed them. */
const FRESH_MS = 1_000;
/** A search of the project lets other work run this often. */
const SLICE_MS = 5;
/** By then the request has gone out, and the process only waits for the model. */
const IDLE_AFTER_MS = 300;

export interface SecretSources {
  cwd: string;
  agentDir: string;
  /** The credentials that atomic and its extensions hold now. */
  held?(): readonly string[];
  /** What the session that started this one knows. */
  inherited?(): KnownSecrets | undefined;
  /** Globs of the files that are shown as they are. */
  exempt?(): readonly string[];
}

interface Needle extends Secret {
  /** The longest part of the value that no escaping changes. Only a text that has it is worth the pattern. */
  anchor: string;
  pattern?: RegExp;
}

export class KnownSecrets {
  readonly #sources: SecretSources;
  /** None is forgotten: a key that was replaced may still work. */
  readonly #secrets = new Map<string, Needle>();
  /** What exempt files hold. */
  readonly #allowed = new Set<string>();
  readonly #versions = new Map<string, string>();
  /** The credential files of a folder, by its time of change and its path. */
  readonly #listings = new Map<string, string[]>();
  readonly #held = new Set<string>();
  readonly #projectFiles = new Set<string>();
  /** The rest of a search for them that has begun. */
  #search: Iterator<string[]> | undefined;
  #searches = 0;
  #scannedAt = Number.NEGATIVE_INFINITY;

  constructor(sources: SecretSources) {
    this.#sources = sources;
  }

  /** It only grows. */
  get count(): number {
    return this.#secrets.size;
  }

  refresh(): void {
    if (performance.now() - this.#scannedAt > FRESH_MS) this.#scan();
    for (const value of this.#sources.held?.() ?? []) {
      if (!this.#held.has(value)) this.#add(secretsOf("credential", value, ""));
      this.#held.add(value);
    }
    const inherited = this.#sources.inherited?.();
    if (!inherited) return;
    inherited.refresh();
    inherited.learnProject();
    for (const [key, needle] of inherited.#secrets) this.#secrets.set(key, needle);
  }

  /** Every secret in `text`, known or recognised. They may overlap. */
  find(text: string): Finding[] {
    for (const [path, lines] of credentialFilesInDiff(text)) this.learnText(join(this.#sources.cwd, path), lines);
    return this.#findIn(text);
  }

  learnText(path: string, text: string): void {
    if (this.#isExempt(path)) this.#allow(text);
    else this.#add(secretsInFile(path, text));
  }

  learnPath(written: string, folder = this.#sources.cwd): void {
    if (written.length > LONGEST_PATH) return;
    const path = resolvePath(written.replace(/^\$\{?HOME\}?/, "~"), folder);
    if (!isCredentialFile(path.replaceAll("*", "")) && !this.#isExempt(path)) return;
    for (const each of matching(path)) this.#learnFile(each);
  }

  /** A command can show a file without naming it, as `grep -rh` does. */
  learnProject(): void {
    while (this.#searches === 0) this.#searchSlice();
  }

  /** `learnProject`, without holding up the screen in a large project. */
  async projectLearned(signal: AbortSignal): Promise<void> {
    while (this.#searches === 0 && !this.#searchSlice()) {
      await new Promise((resolve) => setImmediate(resolve));
      signal.throwIfAborted();
    }
  }

  /** Searches while the model answers, so that no tool has to wait, and finds what is new since the last prompt. */
  searchProject(signal: AbortSignal, delayMs = IDLE_AFTER_MS): void {
    const searches = this.#searches;
    setTimeout(() => {
      // A tool that came sooner may have finished the search.
      if (!signal.aborted && searches === this.#searches && !this.#searchSlice()) this.searchProject(signal, 0);
    }, delayMs).unref();
  }

  /** Learns from the folders that a command enters, the files that it names, and those that its output names as grep does. */
  learnCommand(command: string, startsIn = ".", output = ""): void {
    this.learnProject();
    const start = resolvePath(startsIn, this.#sources.cwd);
    const committed = /\bgit\b.* (?:show|cat-file) [^\s:]*(?: [^\s:]+)?:([^\s"']+)/.exec(command)?.[1];
    if (committed) this.learnText(join(start, committed), output);
    const entered = Array.from(command.matchAll(/\bcd\s+["']?([^\s"';&|)]+)/g), ([, to = ""]) =>
      resolvePath(to, start),
    );
    const words = new Set([...command.split(/[\s"'`;&|<>()=:]+/), ...(output.match(/^[^\s:]{1,300}(?=:)/gm) ?? [])]);
    for (const folder of [start, ...entered.slice(0, MAX_FOLDERS)]) {
      this.#learnFolder(folder);
      for (const word of words) this.learnPath(word, folder);
    }
  }

  #findIn(text: string): Finding[] {
    const words = generatedWords(text);
    const found: Finding[] = [];
    for (const needle of this.#secrets.values()) {
      if (!text.includes(needle.anchor)) continue;
      needle.pattern ??= patternOf(needle);
      for (const { 0: whole, 1: value = "", index } of text.matchAll(needle.pattern)) {
        found.push({ name: needle.name, start: index + whole.length - value.length, end: index + whole.length });
      }
    }
    const byShape = detectSecrets(text, words).filter(({ start, end }) => !this.#allowed.has(text.slice(start, end)));
    const encoded = findEncoded(text, words, (decoded) => [...this.#findIn(decoded), ...this.#cutShort(decoded)]);
    return found.concat(byShape, encoded);
  }

  /** A secret in which a text ends or starts, as that of `xxd .env | head` or `| tail` may. */
  *#cutShort(text: string): Generator<Finding> {
    for (const { name, value, label } of this.#secrets.values()) {
      if (label) continue;
      const start = text.indexOf(value.slice(0, SHORTEST_SECRET), text.length - value.length);
      if (start >= 0 && value.startsWith(text.slice(start))) yield { name, start, end: text.length };
      const end = text.lastIndexOf(value.slice(-SHORTEST_SECRET), value.length) + SHORTEST_SECRET;
      if (end >= SHORTEST_SECRET && value.endsWith(text.slice(0, end))) yield { name, start: 0, end };
    }
  }

  #allow(text: string): Finding[] {
    for (const { start, end } of detectSecrets(text)) this.#allowed.add(text.slice(start, end));
    return findEncoded(text, generatedWords(text), (decoded) => this.#allow(decoded));
  }

  #scan(): void {
    const { cwd, agentDir } = this.#sources;
    this.#listings.clear();
    this.#add(secretsInEnvironment());
    this.#learnFolder(cwd);
    for (const folder of ancestorsOf(cwd)) this.#learnFile(join(folder, ".env"));
    for (const path of [...usualCredentialFiles(agentDir), ...this.#projectFiles]) this.#learnFile(path);
    this.#scannedAt = performance.now();
  }

  /** True if the search has reached its end. */
  #searchSlice(): boolean {
    this.#search ??= credentialFilesUnder(this.#sources.cwd);
    const deadline = performance.now() + SLICE_MS;
    for (let folder = this.#search.next(); !folder.done; folder = this.#search.next()) {
      for (const path of folder.value) {
        this.#projectFiles.add(path);
        this.#learnFile(path);
      }
      if (performance.now() > deadline) return false;
    }
    this.#search = undefined;
    this.#searches++;
    return true;
  }

  #learnFolder(folder: string): void {
    const list = (): string[] => readdirSync(folder).filter(isCredentialFile);
    const names = tryOr(() => this.#listings.getOrInsertComputed(`${statSync(folder).mtimeMs} ${folder}`, list), []);
    for (const name of names) this.#learnFile(join(folder, name));
  }

  #learnFile(path: string): void {
    // What atomic cannot read, its tools cannot show either.
    const text = tryOr(() => {
      const status = statSync(path, { throwIfNoEntry: false });
      const version = `${status?.ctimeMs} ${status?.size}`;
      if (!status?.isFile() || status.size > MAX_FILE_BYTES || this.#versions.get(path) === version) return undefined;
      this.#versions.set(path, version);
      // Commands show UTF-16 without its NULs.
      return readFileSync(path, "utf8").replaceAll("\0", "");
    });
    if (text !== undefined) this.learnText(path, text);
  }

  #add(secrets: readonly Secret[]): void {
    for (const { name, value, label } of secrets) {
      const isDistinctive = value.length >= 16 || (value.length >= SHORTEST_SECRET && !isPlain(value));
      if (value === "" || (!isDistinctive && !label)) continue;
      const anchor = value.split(/\W/).reduce((longest, part) => (part.length > longest.length ? part : longest));
      const needle = { name, value, anchor, label: isDistinctive ? "" : label };
      this.#secrets.getOrInsert(needle.label + value, needle);
    }
  }

  #isExempt(path: string): boolean {
    const { cwd } = this.#sources;
    const exempt = this.#sources.exempt?.() ?? [];
    if (exempt.length === 0) return false;
    const names = [path, relative(cwd, path), relative(canonicalPath(cwd), path)];
    return exempt.some((written) => {
      const pattern = expandHome(written).replace(/^\.\/|\/$/g, "");
      const glob = new Bun.Glob(`{${pattern},${pattern}/**}`);
      return [...names, ...(written.includes("/") ? [] : [basename(path)])].some((name) => glob.match(name));
    });
  }
}

/** Its first group is the value. */
function patternOf({ name, value, label }: Secret): RegExp {
  const rest = value.length > LONGEST_PATTERN ? `.{0,${value.length - LONGEST_PATTERN}}` : "";
  const spelt = `(${anySpelling(value.slice(0, LONGEST_PATTERN))}${rest})`;
  // A value is quoted in its file, and bare in `env`.
  return new RegExp(label ? `(?:${anySpelling(label)}|${anySpelling(`${name}=`)})${spelt}(?!\\w)` : spelt, "g");
}

/** The files that a shell would give for a path with `*` in it. */
function matching(path: string): string[] {
  const star = path.indexOf("*");
  if (star < 0) return [path];
  const cwd = dirname(`${path.slice(0, star)}_`);
  const glob = new Bun.Glob(relative(cwd, path).replace(/\*+/g, "*"));
  return tryOr(() => [...glob.scanSync({ cwd, dot: true, absolute: true })], []);
}
