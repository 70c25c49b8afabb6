// The secrets that are known by value: atomic's own, the environment's, and those in files that work has come near.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { ancestorsOf, canonicalPath, expandHome, resolvePath } from "../paths.ts";
import {
  isCredentialFile,
  type Secret,
  secretsInEnvironment,
  secretsInFile,
  secretsOf,
  usualCredentialFiles,
} from "./credential-files.ts";
import { detectSecrets, type Finding } from "./detect.ts";
import { isPlain } from "./heuristics.ts";

const MAX_FILE_BYTES = 1024 ** 2;
/** More folders than a command names. The rest are in a script or a document that it quotes. */
const MAX_FOLDERS = 32;
/** Folders are listed again after this long, in case another program has changed them. */
const FRESH_MS = 1_000;

export interface SecretSources {
  cwd: string;
  agentDir: string;
  /** The credentials that atomic and its extensions hold now. */
  held?(): readonly string[];
  /** Globs of the files that are shown as they are. */
  exempt?(): readonly string[];
}

export class KnownSecrets {
  readonly #sources: SecretSources;
  /** By the text to look for. None is forgotten: a key that was replaced may still work. */
  readonly #secrets = new Map<string, Secret>();
  /** What exempt files hold. */
  readonly #allowed = new Set<string>();
  readonly #versions = new Map<string, string>();
  readonly #held = new Set<string>();
  #scannedAt = Number.NEGATIVE_INFINITY;

  constructor(sources: SecretSources) {
    this.#sources = sources;
  }

  refresh(): void {
    if (performance.now() - this.#scannedAt > FRESH_MS) this.#scan();
    for (const value of this.#sources.held?.() ?? []) {
      if (!this.#held.has(value)) this.#add(secretsOf("credential", value, ""));
      this.#held.add(value);
    }
  }

  /** Every secret in `text`, known or recognised. They may overlap. */
  find(text: string): Finding[] {
    const found: Finding[] = [];
    for (const [needle, { name, value }] of this.#secrets) {
      for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, at + needle.length)) {
        const end = at + needle.length;
        const isPartOfWord = needle !== value && /\w/.test(text[end] ?? "");
        if (!isPartOfWord) found.push({ name, start: end - value.length, end });
      }
    }
    return [...found, ...detectSecrets(text).filter(({ start, end }) => !this.#allowed.has(text.slice(start, end)))];
  }

  learnText(path: string, text: string): void {
    if (!this.#isExempt(path)) this.#add(secretsInFile(path, text));
    else for (const { start, end } of detectSecrets(text)) this.#allowed.add(text.slice(start, end));
  }

  /** Learns from the credential files that a command or its output names, or that are in a folder which it enters. */
  learnMentioned(text: string, { isCommand = false } = {}): void {
    const { cwd } = this.#sources;
    const entered = isCommand ? Array.from(text.matchAll(/\bcd\s+["']?([^\s"';&|)]+)/g), ([, to = ""]) => to) : [];
    const folders = [cwd, ...entered.slice(0, MAX_FOLDERS).map((folder) => resolvePath(folder, cwd))];
    if (isCommand) for (const folder of folders) this.#learnFolder(folder);
    const words = isCommand ? text.split(/[\s"'`;&|<>()=:]+/) : (text.match(/^[^\s:]{1,300}(?=:)/gm) ?? []);
    for (const word of new Set(words)) {
      const name = expandHome(word.replace(/^\$\{?HOME\}?/, "~"));
      const isWanted = isCredentialFile(name.replaceAll("*", "")) || (isCommand && this.#hasExemptions);
      if (name.length > 300 || !isWanted) continue;
      for (const folder of folders) for (const path of matching(resolvePath(name, folder))) this.#learnFile(path);
    }
  }

  get #hasExemptions(): boolean {
    return (this.#sources.exempt?.().length ?? 0) > 0;
  }

  #scan(): void {
    const { cwd, agentDir } = this.#sources;
    this.#add(secretsInEnvironment());
    this.#learnFolder(cwd);
    for (const folder of ancestorsOf(cwd)) this.#learnFile(join(folder, ".env"));
    for (const path of usualCredentialFiles(agentDir)) this.#learnFile(path);
    this.#scannedAt = performance.now();
  }

  #learnFolder(folder: string): void {
    for (const name of orNone(() => readdirSync(folder))) {
      if (isCredentialFile(name)) this.#learnFile(join(folder, name));
    }
  }

  #learnFile(path: string): void {
    const texts = orNone(() => {
      const status = statSync(path, { throwIfNoEntry: false });
      const version = `${status?.ctimeMs} ${status?.size}`;
      if (!status?.isFile() || status.size > MAX_FILE_BYTES || this.#versions.get(path) === version) return [];
      this.#versions.set(path, version);
      return [readFileSync(path, "utf8")];
    });
    for (const text of texts) this.learnText(path, text);
  }

  #add(secrets: readonly Secret[]): void {
    for (const { name, value, label } of secrets) {
      const isDistinctive = value.length >= 16 || (value.length >= 8 && !isPlain(value));
      if (value === "" || (!isDistinctive && !label)) continue;
      for (const form of new Set([
        value,
        JSON.stringify(value).slice(1, -1),
        encodeURIComponent(value.toWellFormed()),
      ])) {
        // A value is quoted in its file, and bare in `env`.
        const needles = isDistinctive ? [form] : [label + form, `${name}=${form}`];
        for (const needle of needles) this.#secrets.getOrInsert(needle, { name, value: form, label });
      }
    }
  }

  #isExempt(path: string): boolean {
    if (!this.#hasExemptions) return false;
    const { cwd, exempt } = this.#sources;
    const names = [path, relative(cwd, path), relative(canonicalPath(cwd), path)];
    return (exempt?.() ?? []).some((written) => {
      const pattern = expandHome(written).replace(/^\.\/|\/$/g, "");
      const glob = new Bun.Glob(`{${pattern},${pattern}/**}`);
      return [...names, ...(written.includes("/") ? [] : [basename(path)])].some((name) => glob.match(name));
    });
  }
}

/** The files that a shell would give for a path with `*` in it. */
function matching(path: string): string[] {
  const star = path.indexOf("*");
  if (star < 0) return [path];
  const cwd = dirname(`${path.slice(0, star)}_`);
  const glob = new Bun.Glob(relative(cwd, path).replace(/\*+/g, "*"));
  return orNone(() => [...glob.scanSync({ cwd, dot: true, absolute: true })]);
}

/** What atomic cannot read, its tools cannot show either. */
function orNone<Item>(read: () => Item[]): Item[] {
  try {
    return read();
  } catch {
    return [];
  }
}
