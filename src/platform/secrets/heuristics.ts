// What a name or a value says about being a secret.

const SECRET_WORD =
  /(?:^|_)(?:\w*(?:password|passwd|passphrase|secret|token|apikey)|key|pass|pw|auth|authorization|cookie|credentials?|salt|pepper|pin|pat|\w+_pwd)s?(?:_|\d|$)/;
/** `TOKEN_FILE` and `KEY_ID` are about a secret, and do not hold it. */
const ABOUT_A_SECRET =
  /public|publishable|(?:^|_)(?:max|min|num|use)_|_(?:file|path|dir|url|uri|endpoint|host|port|sock|id|name|user|username|email|type|method|mode|provider|header|param|prefix|algorithm|length|size|limit|ttl|timeout|expiry|expires(?:_in|_at)?|enabled|helper|store|sha|hash|commit|version)$|^git_config_key/;
const IDENTIFIER_NAME = /public|publishable|(?:^|_)(?:id|sha|hash|commit|version|revision|digest|arn)$/;
/** Stands for a value that is kept elsewhere, or is left for the reader to fill in. */
const STAND_IN =
  /^(?:\$[{(]|\$[A-Za-z_]+$|\$[A-Z_\d]+$|%\w*%?$|<.*>$|\{.*\}$|\[.*\]$|\*+$)|\$\{|\.\.\.|…|x{6}|X{6}|EXAMPLE/;
const SWITCH_OR_COUNT = /^(?:true|false|yes|no|on|off|none|null|\d{0,3})$/i;
const PATH = /^(?:~|\.{1,2}|[A-Za-z]:|\/[\w.-]+)[\\/]/;
/** A word in any usual letter case, a number, or something as short as `k8s` or `s3`. */
const PLAIN_PIECE = /^(?:[a-z]*(?:[A-Z]{1,4}[a-z]{2,})*|[A-Z]+|\d+|\w{1,5})$/;

function snakeCase(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replace(/\W/g, "_")
    .toLowerCase();
}

export function isSecretName(name: string): boolean {
  const words = snakeCase(name);
  return SECRET_WORD.test(words) && !ABOUT_A_SECRET.test(words);
}

export function isIdentifierName(name: string): boolean {
  return IDENTIFIER_NAME.test(snakeCase(name));
}

export function isStandIn(value: string): boolean {
  return STAND_IN.test(value);
}

/** False for what is harmless under any name. A base64 key may start with a slash too, so a path must be plain. */
export function couldBeSecret(value: string): boolean {
  return !SWITCH_OR_COUNT.test(value) && !isStandIn(value) && !(PATH.test(value) && !hasRandomRun(value));
}

/** Made of words and numbers, as `production`, `us-east-1` and `http://localhost:3000` are. */
export function isPlain(value: string): boolean {
  return value.split(/[\s_.,:/@=?&-]+/).every((piece) => PLAIN_PIECE.test(piece));
}

/** Whether a program, and not a person, chose these characters. */
export function looksRandom(value: string): boolean {
  if (value.length < 16 || isStandIn(value) || isPlain(value)) return false;
  // Identifiers such as `base64EncodedSha256` are mostly whole words; random text is not.
  const inWords = value.match(/[A-Z]?[a-z]{4,}/g)?.join("").length ?? 0;
  return inWords < 0.6 * value.length || /\d{6}/.test(value);
}

function hasRandomRun(value: string): boolean {
  return value.split(/[\\/._-]/).some(looksRandom) || /[+=]/.test(value);
}
