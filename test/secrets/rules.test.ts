import { expect, test } from "bun:test";
import { mkdirSync, writeFileSync } from "node:fs";
import { inspect } from "node:util";
import * as fc from "fast-check";
import { SecretMasker } from "../../src/platform/secrets/masker.ts";
import { secretId } from "../../src/platform/secrets/placeholder.ts";
import { CapturedOutput } from "../../src/tools/shell/captured-output.ts";
import { KEY_LINES, madeUp, PRIVATE_KEY } from "../support/secrets.ts";
import { until } from "../support/workspace.ts";
import { Toolbox } from "../tools/toolbox.ts";

const R = madeUp(40);
const maskerIn = (box) => new SecretMasker({ cwd: box.cwd, agentDir: box.root });
const shape = (text) => text.replace(/\[secret:([^:]+):\w+\]/g, "<$1>");

test.each([
  [`token ghp_${R}.`, "token <github-token>."],
  [`"a\\nghp_${R}"`, '"a\\n<github-token>"'],
  [`AKIA${R.slice(0, 16).toUpperCase()}`, "<aws-access-key>"],
  [`f(sk-ant-api03-${R})`, "f(<api-key>)"],
  [`sk_live_${R}`, "<stripe-key>"],
  [`xoxb-123456789012-${R}`, "<slack-token>"],
  [`https://x.test/?key=AIza${R}&a=1`, "https://x.test/?key=<google-key>&a=1"],
  [`eyJ${R}.eyJ${R}.${R}`, "<jwt>"],
  ["postgres://app:p@ss9!x@db.test/app", "postgres://app:<url-password>@db.test/app"],
  ["redis://:hunter@cache", "redis://:<url-password>@cache"],
  [`> Authorization: Bearer ${R}`, "> Authorization: Bearer <authorization>"],
  [`> Authorization: Basic ${btoa("me:tiger")}`, "> Authorization: Basic <authorization>"],
  [`aws_secret_access_key = ${R}`, "aws_secret_access_key = <aws_secret_access_key>"],
  [`{"apiKey": "${R}"}`, '{"apiKey": "<apiKey>"}'],
  ["+DB_PASSWORD=hunter2!x", "+DB_PASSWORD=<DB_PASSWORD>"],
])("a secret is known by its shape: %#", (text, expected) => {
  using box = new Toolbox();
  const { mask } = maskerIn(box);
  expect(shape(mask(text))).toBe(expected);
  expect(mask(mask(text))).toBe(mask(text));
});

test.each([
  ["plain", PRIVATE_KEY],
  ["CRLF", PRIVATE_KEY.replaceAll("\n", "\r\n")],
  ["JSON", JSON.stringify({ private_key: PRIVATE_KEY })],
  ["numbered", PRIVATE_KEY.replace(/^/gm, "12:  ")],
  ["on one line", PRIVATE_KEY.replaceAll("\n", " ")],
  ["concatenated", PRIVATE_KEY.replace(/^.*$/gm, '"$&\\n" +')],
  ["encrypted", PRIVATE_KEY.replace("\n", "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n")],
  ["without its end", PRIVATE_KEY.replace(/-----END.*/, "")],
])("a private key is masked, and keeps its lines: %s", (_, text) => {
  using box = new Toolbox();
  const masked = maskerIn(box).mask(text);
  expect(KEY_LINES.filter((line) => masked.includes(line.slice(0, 10)))).toEqual([]);
  expect(masked.split("\n").length).toBe(text.split("\n").length);
});

test.each([
  'const apiKey = process.env.STRIPE_SECRET_KEY; const commit = "9fceb02d0ae598e95dc970b74767f19372d61af8";',
  `"integrity": "sha512-${madeUp(86)}==", id: "123e4567-e89b-12d3-a456-426614174000", key: "${R}"`,
  "password = hashPasswordWithSha256(input); accessToken: response.data.accessToken2,",
  "API_KEY=your-key-here\nAPI_KEY=$OTHER\nMAX_TOKENS=100000\nSECRET_KEY=os.environ['X']",
  "https://user:password@host.test http://localhost:3000/@scope/a git@host.test:a/b.git",
  'class="sk-loading-spinner-with-3-dots" task-management-system-v2-final',
  `if (pem.startsWith("-----BEGIN RSA PRIVATE KEY-----")) {\n  return parseTraditionalPrivateKey\n}`,
])("ordinary text is left alone: %#", (text) => {
  using box = new Toolbox();
  expect(maskerIn(box).mask(text)).toBe(text);
});

test.each([
  [
    ".env",
    "\ufeffDB_PASSWORD=postgres\r\nDB_USER=postgres\r\n",
    "\ufeffDB_PASSWORD=<DB_PASSWORD>\r\nDB_USER=postgres\r\n",
  ],
  [
    ".env.local",
    `export A='${R}' # note\nPORT=3000\nREGION=us-east-1`,
    "export A='<A>' # note\nPORT=3000\nREGION=us-east-1",
  ],
  [
    ".env",
    `HOOK=https://x.test/hook/${R}\nAPP=http://localhost:3000`,
    "HOOK=https://x.test/hook/<HOOK>\nAPP=http://localhost:3000",
  ],
  [".env", `db_pass = "two words"\nCOMMIT_SHA=${R}`, `db_pass = "<db_pass>"\nCOMMIT_SHA=${R}`],
  [".env", "EMPTY_KEY=\nPASSWORD=$ecr3t#1\nPASS=/Zx9", "EMPTY_KEY=\nPASSWORD=<PASSWORD>\nPASS=<PASS>"],
  [".env.example", "DB_PASSWORD=changeme", "DB_PASSWORD=changeme"],
  [".netrc", "machine h login me password tiger", "machine h login me password <password>"],
  [".pgpass", "db:5432:*:me:tiger", "db:5432:*:me:<password>"],
  [".npmrc", "//r.test/:_authToken=abcdef\nsave=true", "//r.test/:_authToken=<_authToken>\nsave=true"],
  [".docker/config.json", '{"auths":{"r.test":{"auth":"bWU6cHc="}}}', '{"auths":{"r.test":{"auth":"<auth>"}}}'],
  ["secrets.yaml", "db:\n  password: tiger\n  port: 5432", "db:\n  password: <password>\n  port: 5432"],
])("the values in %s are masked, and restored", (name, text, expected) => {
  using box = new Toolbox();
  const file = { realPath: `${box.cwd}/${name}`, text };
  const masked = maskerIn(box).maskFile(file);
  expect(shape(masked)).toBe(expected);
  expect(maskerIn(box).restorerFor(file)(masked)).toBe(text);
});

test("masking a file and restoring it gives the file back", () => {
  using box = new Toolbox();
  const piece = fc.constantFrom(
    "KEY=",
    "A_TOKEN",
    "=",
    '"',
    "'",
    "\n",
    " ",
    "#",
    "\\",
    R,
    "ghp_",
    "x://u:",
    "@h",
    PRIVATE_KEY,
  );
  fc.assert(
    fc.property(fc.array(fc.oneof(piece, fc.string({ maxLength: 6 })), { size: "medium" }), (pieces) => {
      const file = { realPath: `${box.cwd}/.env`, text: pieces.join("") };
      const masker = maskerIn(box);
      expect(masker.restorerFor(file)(masker.maskFile(file))).toBe(file.text);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("a command's secrets are masked wherever its output is split", () => {
  using box = new Toolbox();
  const { mask } = maskerIn(box);
  const text = `start\nDB_PASSWORD="hunter2 !x"\n${PRIVATE_KEY}\nAuthorization: Bearer ${R}\n`;
  for (const size of [1, 7, 50]) {
    let seen = "";
    const output = new CapturedOutput({ maskSecrets: mask, onOutput: (delta) => (seen += delta) });
    for (let at = 0; at < text.length; at += size) output.append(Buffer.from(text.slice(at, at + size)));
    output.finish();
    expect(seen).toBe(mask(text));
  }
});

const ODD = `p@ss w/${madeUp(12, "odd")}+&'é!`;
const DOTENV = `PORT=3000\nSESSION=${R}\nDB_PASS="${ODD}"\nURL=redis://:hunter77@cache\n${"# Nothing here.\n".repeat(9)}`;

test.each([
  "base64 .env",
  "base64 -w0 .env",
  "base64 .env | sed 's/^/+/'",
  "base64 .env | awk '{ print NR \":\" $0 }'",
  "base64 .env | awk '{ printf \"%s\\\\n\", $0 }'",
  "base64 -w0 .env | base64",
  "xxd .env",
  "xxd -u -g1 .env",
  "xxd -p .env",
  "xxd .env | head -n 3",
  "xxd .env | tail -n +3",
  "hexdump .env",
  "hexdump -C .env",
  "od .env",
  "od -c .env",
  "od -xc .env",
  "od -An -c .env",
  "od -An -tx1 .env",
])("what %s prints changes with no secret", (command) => {
  // Were any part of a secret left, the output for another one of the same length would differ.
  const [first, second] = ["a", "b"].map((seed) => {
    using box = new Toolbox();
    const text = DOTENV.replace(R.slice(3), madeUp(40, seed).slice(3)).replace("77", seed + seed);
    writeFileSync(`${box.cwd}/.env`, text.replace(ODD.slice(10, 19), madeUp(12, seed + seed).slice(3)));
    const { stdout } = Bun.spawnSync(["sh", "-c", command], { cwd: box.cwd });
    let seen = "";
    const output = new CapturedOutput({ maskSecrets: maskerIn(box).mask, onOutput: (delta) => (seen += delta) });
    for (let at = 0; at < stdout.length; at += 50) output.append(stdout.subarray(at, at + 50));
    output.finish();
    expect(seen.split("\n").length).toBe(stdout.toString().split("\n").length);
    return shape(seen);
  });
  expect(first).toContain("<SESSION>");
  expect(first).toBe(second);
});

test.each([
  [`> Proxy-Authorization: Basic ${btoa(`me:${R}`)}`, "> Proxy-Authorization: Basic <authorization>"],
  [`data:\n  a: ${btoa(R)}\n  b: ${btoa("only a greeting")}`, `data:\n  a: <SESSION>\n  b: ${btoa("only a greeting")}`],
  [`id=${Buffer.from(`x${ODD}`).toString("base64url")}&`, "id=<DB_PASS>&"],
  [`\\x${Buffer.from(R).toHex()}`, "\\<SESSION>"],
  [inspect(Buffer.from(DOTENV)), `<Buffer<SESSION> ... ${Buffer.byteLength(DOTENV) - 50} more bytes>`],
  [`?a=${encodeURIComponent(ODD)}&b`, "?a=<DB_PASS>&b"],
  [`${new URLSearchParams({ a: ODD })}`.replace("%2F", "%2f"), "a=<DB_PASS>"],
  [`"${ODD.replace("/", "\\/").replace("&", "\\u0026").replace("é", "\\u00E9")}"`, '"<DB_PASS>"'],
  [`<p>${Bun.escapeHTML(ODD)}</p>`, "<p><DB_PASS></p>"],
  [ODD.replace(/[ &'!]/g, "\\$&"), "<DB_PASS>"],
])("a known secret is masked where it is encoded or escaped, and restored: %#", (text, expected) => {
  using box = new Toolbox();
  writeFileSync(`${box.cwd}/.env`, DOTENV);
  const [masker, file] = [maskerIn(box), { realPath: `${box.cwd}/a.yaml`, text }];
  expect(shape(masker.maskFile(file))).toBe(expected);
  expect(masker.restorerFor(file)(masker.maskFile(file))).toBe(text);
});

test("wrapped base64 hides a secret wherever the lines break", () => {
  using box = new Toolbox();
  writeFileSync(`${box.cwd}/.env`, DOTENV);
  const { mask } = maskerIn(box);
  for (let before = 0; before < 60; before++) {
    const lines = btoa(" ".repeat(before) + R).replace(/.{76}(?=.)/g, "$&\n");
    expect(shape(mask(lines))).toMatch(/^([ICAg]{76}\n)?<SESSION>(\n<SESSION>)?$/);
  }
});

test("a secret of many backslashes is found however they are escaped, after a long run of them too", () => {
  using box = new Toolbox();
  const value = `${"\\".repeat(16)}x1`;
  writeFileSync(`${box.cwd}/.env`, `A_PASS='${value}'`);
  const run = `${"\\".repeat(1_000)} `;
  const masked = maskerIn(box).mask(`${run}${JSON.stringify(value)} ${encodeURIComponent(value)}`);
  expect(shape(masked)).toBe(`${run}"<A_PASS>" <A_PASS>`);
});

test("a placeholder that two secrets of a file share is refused, not given the wrong value", () => {
  using box = new Toolbox();
  writeFileSync(`${box.root}/placeholder.key`, "key");
  const tokens = Array.from({ length: 20_000 }, (_, n) => `ghp_${R}${n}`);
  const pair = [...Map.groupBy(tokens, (token) => secretId(token, "key")).values()].find(({ length }) => length > 1);
  const masker = maskerIn(box);
  const file = { realPath: `${box.cwd}/tokens.txt`, text: pair.join("\n") };
  expect(() => masker.restorerFor(file)(masker.maskFile(file))).toThrow("stands for two secrets");
});

test("a later search of the project finds a credential file that is new", async () => {
  using box = new Toolbox();
  const { known, maskOutput } = maskerIn(box);
  const { signal } = new AbortController();
  await known.projectLearned(signal);
  mkdirSync(`${box.cwd}/api`);
  writeFileSync(`${box.cwd}/api/.env`, "SMTP=made-up-later-4f81c2d9\n");
  known.searchProject(signal, 0);
  await until("the search", () => known.find("made-up-later-4f81c2d9").length > 0);
  expect(shape(maskOutput("made-up-later-4f81c2d9"))).toBe("<SMTP>");
});
