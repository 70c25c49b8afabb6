// Which files are kept for credentials, and the values in them.

import { readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { tryOr } from "../errors.ts";
import { isInside } from "../paths.ts";
import { privateKeys } from "./detect.ts";
import { couldBeSecret, isIdentifierName, isPlain, isSecretName, looksRandom } from "./heuristics.ts";

export interface Secret {
  name: string;
  value: string;
  /** The text that leads up to it, such as `DB_PASSWORD=`. A value as common as `postgres` is masked only there. */
  label: string;
}

/** Any value in these may be a secret, whatever its name. */
const DOTENV = /(?:^|\/)(?:\.env(?:rc|[._-][^/]*)?|[^/]+\.env|\.dev\.vars|\.?secrets?(?:\.(?:ya?ml|json|toml))?)$/i;
const CONFIGURATION =
  /(?:^|\/)(?:[._]netrc|\.(?:npmrc|yarnrc\.yml|pypirc|pgpass|git-credentials|s3cfg|boto|my\.cnf|terraformrc)|[^/]*credentials(?:\.tfrc)?(?:\.(?:json|toml|ya?ml|ini))?|(?:\.?mcp|(?:mcp-)?auth|web-search|client_secret[^/]*|service[_-]?account[^/]*)\.json|[^/]+\.tfvars|gradle\.properties|rclone\.conf|kubeconfig|\.(?:kube|aws)\/config|\.docker\/config\.json|gh\/hosts\.yml)$/i;
const KEY_FILE = /(?:^|\/)(?:id_[a-z\d_]+|[^/]+\.(?:pem|key|p8)|\.[\w-]*token)$/i;
const TEMPLATE = /[._-](?:example|sample|template|dist|defaults?|schema|d\.ts|[cm]?[jt]s)(?:\.env)?$/i;
/** A translation of a login page is often called auth.json. */
const TRANSLATION = /\/(?:_?locales?|i18n|l10n|lang|translations)\/(?:[^/]+\/)?auth\.json$/i;
const IN_HOME = [
  ".aws/credentials",
  ".cargo/credentials.toml",
  ".config/gh/hosts.yml",
  ".docker/config.json",
  ".git-credentials",
  ".kube/config",
  ".netrc",
  ".npmrc",
  ".pgpass",
  ".pypirc",
];

/** The keys in other people's packages are their test data. */
const NOT_SEARCHED = new Set([".git", "node_modules", "site-packages"]);
/** These are credential files only in some folders. */
const KNOWN_BY_FOLDER = new Set(["config", "config.json", "hosts.yml"]);
const DIFF_HEADER = /^diff --git .* "?\w\/([^\n"]+)"?$/m;

const QUOTED = String.raw`"((?:[^"\\]|\\.)*)"|'([^']*)'`;
/** An assignment in dotenv, INI, TOML, YAML or JSON. */
const ASSIGNMENT = new RegExp(String.raw`\b([\w.-]{1,99})["']?[ \t]*[=:][ \t]*(?:${QUOTED}|([^\s"'{[].*))`, "g");
const NETRC_ENTRY = new RegExp(String.raw`\b(password)\s+(?:${QUOTED}|(\S+))`, "g");
const PGPASS_ENTRY = /^(?:[^:\n]*:){4}(.+)/gm;

export function isCredentialFile(path: string): boolean {
  const name = path.replaceAll("\\", "/");
  return (
    (DOTENV.test(name) || CONFIGURATION.test(name) || KEY_FILE.test(name)) &&
    !TEMPLATE.test(name) &&
    !TRANSLATION.test(name)
  );
}

export function usualCredentialFiles(agentDir: string): string[] {
  const own = ["auth.json", "mcp-auth.json", "mcp.json"].map((name) => join(agentDir, name));
  return [...own, ...IN_HOME.map((name) => join(homedir(), name))];
}

/** The credential files of each folder of a project, a folder at a time. */
export function* credentialFilesUnder(root: string): Generator<string[]> {
  // Such a folder is no project, and macOS asks the user before a program lists what is below it.
  const folders = isInside(root, homedir()) ? [] : [root];
  for (const folder of folders) {
    const files: string[] = [];
    for (const entry of tryOr(() => readdirSync(folder, { withFileTypes: true }), [])) {
      const { name } = entry;
      if (entry.isDirectory()) {
        if (!NOT_SEARCHED.has(name)) folders.push(join(folder, name));
      } else if (isCredentialFile(KNOWN_BY_FOLDER.has(name) ? join(folder, name) : name)) {
        files.push(join(folder, name));
      }
    }
    yield files;
  }
}

/** The lines of credential files that a git diff shows. They may be in no file any longer. */
export function credentialFilesInDiff(text: string): [path: string, lines: string][] {
  const parts = text.includes("diff --git ") ? text.split(DIFF_HEADER) : [];
  const files: [string, string][] = [];
  for (let at = 1; at < parts.length; at += 2) {
    const [path = "", body = ""] = parts.slice(at, at + 2);
    if (!isCredentialFile(path)) continue;
    const [hunks = ""] = /^@@.*(?:\n[-+ @\\].*)*/m.exec(body.replaceAll("\r", "")) ?? [];
    files.push([path, hunks.replace(/^[-+ ]/gm, "")]);
  }
  return files;
}

/** The private keys in any file, and the values in a credential file. */
export function secretsInFile(path: string, text: string): Secret[] {
  const keys = Array.from(privateKeys(text), ({ name, start, end }) => ({
    name,
    value: text.slice(start, end),
    label: "",
  }));
  if (!isCredentialFile(path)) return keys;
  const name = path.replaceAll("\\", "/");
  if (KEY_FILE.test(name)) return /^\S+\s*$/.test(text) ? secretsOf("key", text.trim(), "") : keys;
  if (name.endsWith(".pgpass")) {
    return [...text.matchAll(PGPASS_ENTRY)].flatMap(([line, value = ""]) =>
      secretsOf("password", value, line.slice(0, -value.length)),
    );
  }
  const assignments = text.matchAll(name.endsWith("netrc") ? NETRC_ENTRY : ASSIGNMENT);
  return [...keys, ...[...assignments].flatMap((match) => assigned(match, DOTENV.test(name)))];
}

export function secretsInEnvironment(): Secret[] {
  return Object.entries(process.env).flatMap(([name, value = ""]) =>
    isSecretName(name) && couldBeSecret(value) ? secretsOf(name, value, `${name}=`) : [],
  );
}

/** Output is numbered, cut and searched by the line, so each line of a value is a secret of its own. */
export function secretsOf(name: string, value: string, label: string): Secret[] {
  if (value.includes(" PRIVATE KEY")) return secretsInFile("", value);
  return value.split(/\r?\n/).map((line, index) => ({ name, value: line.trim(), label: index === 0 ? label : "" }));
}

function assigned(match: RegExpExecArray, isDotenv: boolean): Secret[] {
  const [whole, name = "", doubleQuoted, singleQuoted, bare = ""] = match;
  const quoted = doubleQuoted ?? singleQuoted;
  const value = quoted ?? bare.replace(/\s+#.*/, "").trim();
  const label = whole.slice(0, quoted === undefined ? -bare.length : -quoted.length - 1);
  if (!couldBeSecret(value)) return [];
  if (isSecretName(name)) {
    const scheme = /^(?:Bearer|Basic) /.exec(value)?.[0] ?? "";
    return secretsOf(name, value.slice(scheme.length), label + scheme);
  }
  // `//registry/:_authToken=…`, and a line that is commented out with words before it.
  const inner = [...value.matchAll(ASSIGNMENT)].flatMap((each) => assigned(each, false));
  if (!isDotenv || isIdentifierName(name) || isPlain(value)) return inner;
  if (!/:\/\/|\s|^[\w.+-]+@[\w.-]+$/.test(value) && !value.includes("/")) return secretsOf(name, value, label);
  // Of an address or a sentence, only the generated parts are secret.
  const parts = value.includes("://") || /\s/.test(value) ? value.split(/[\s:/@?&=]+/) : [value];
  return [...inner, ...parts.filter(looksRandom).flatMap((part) => secretsOf(name, part, ""))];
}
