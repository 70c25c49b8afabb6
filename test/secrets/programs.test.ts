// Programs that atomic starts: what they are given, and what becomes of what they print.

import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { dialog, fakeProgram, open } from "../dock/drive.ts";
import { lsp, project, reply, results, shop, write } from "../lsp/support.ts";
import { withServers } from "../mcp/servers.ts";
import { madeUp } from "../support/secrets.ts";
import { call, Workspace } from "../support/workspace.ts";

const [A, B] = [..."AB"].map((seed) => madeUp(24, seed));
const SECRETS = { OPENAI_API_KEY: A, NPM_CONFIG__AUTH: A, DB: `postgres://app:${A}@db/app`, PIP_X: `ghp_${A}` };
const HARMLESS = { JAVA_HOME: "/opt/java", LC_TIME: "C", https_proxy: "http://me:tiger7@127.0.0.1:1", OTHER: "1" };
const given = (w, file) => Object.keys(w.env).filter((name) => new RegExp(`^${name}=`, "m").test(w.text(file)));

test("a local MCP server gets what any program needs and what its entry names, and is told what it lacks", async () => {
  using w = new Workspace();
  Object.assign(w.env, SECRETS, HARMLESS, { IN_ARGS_TOKEN: B, IN_ENV_TOKEN: B });
  w.write("server.sh", "env > given; echo OPENAI_API_KEY is not set >&2");
  const env = { IN_ENV_TOKEN: "$IN_ENV_TOKEN" };
  withServers(w, { s: { command: "sh", args: ["server.sh", "-e", "IN_ARGS_TOKEN"], env } });
  expect((await w.run(["mcp", "list"])).stdout).toContain('add "env": {"OPENAI_API_KEY": ');
  expect(given(w, "given").join(" ")).toBe(
    "PATH HOME TMPDIR TERM LANG NPM_CONFIG_REGISTRY JAVA_HOME LC_TIME https_proxy IN_ARGS_TOKEN IN_ENV_TOKEN",
  );
});

test("a language server and a formatter get no secret variable", async () => {
  const servers = { own: { commands: [["sh", "-c", "env > server"]], languages: { ".x": "x" } } };
  using w = project({}, { servers, format: [{ command: ["sh", "-c", "env > formatter"], extensions: [".x"] }] });
  Object.assign(w.env, SECRETS, { OTHER: "1" });
  await results(w, [reply(write("a.x", "a"))]);
  const expected = Object.keys(w.env).filter((name) => !(name in SECRETS));
  expect([given(w, "server"), given(w, "formatter")]).toEqual([expected, expected]);
});

/** In a package's folder, which nothing has named yet. */
function withSecret(w) {
  w.write("api/.env", `SMTP=${A}\n`);
  return w;
}

function expectMasked(text, count) {
  expect(text).not.toContain(A.slice(3, 12));
  expect(text.match(/\[secret:/g)?.length).toBeGreaterThanOrEqual(count);
}

test("a language server's types, errors and last words are masked", async () => {
  const servers = { own: { commands: [["sh", "-c", "cat api/.env >&2"]], languages: { ".x": "x" } } };
  using w = withSecret(shop({ "key.ts": `export const token = "${A}";\n`, "a.x": "" }, { servers }));
  const calls = [
    write("use.ts", 'import { token } from "./key";\nexport const n: 1 = token;\n'),
    ...["hover", "definition", "diagnostics"].map((action) => lsp({ action, path: "use.ts", symbol: "token" })),
    lsp({ action: "diagnostics", path: "a.x" }),
  ];
  const { stderr } = await w.run(
    ["--approve", "-p", "go"],
    calls.map((each) => reply(each)),
  );
  expectMasked(w.model.last.raw + stderr + readFileSync(w.sessionFiles()[0], "utf8"), 10);
});

test("what hooks print, and piped input, are masked before any tool has run", async () => {
  const on = (command) => [{ hooks: [{ type: "command", command }] }];
  const hooks = {
    SessionStart: on("cat api/.env"),
    UserPromptSubmit: [...on("cat api/.env >&2; exit 1"), ...on(`echo '{"systemMessage": "'$(cat api/.env)'"}'`)],
  };
  using w = withSecret(new Workspace({ settings: { hooks } }));
  const { stdout, stderr } = await w.run(["-p", "go"]);
  expectMasked(w.model.last.raw + stdout + stderr, 3);
  using piped = withSecret(new Workspace());
  await piped.run(["-p", "go"], [], `SMTP=${A}`);
  expectMasked(piped.model.last.raw, 1);
});

test("a job's output and its notice are masked, also where a colour splits the secret", async () => {
  using w = withSecret(new Workspace());
  const command = `read a; grep --color=always -h ${A.slice(13, 15)} api/.env; echo END`;
  const input = call("job", { action: "input", text: "", pattern: "END" });
  const notice = call("bash", { command: "cat api/.env", background: true });
  await w.run(
    ["-p", "go"],
    [call("bash", { command, background: true }), input, notice, call("bash", { command: "sleep 0.3" })],
  );
  expectMasked(w.model.last.raw, 1);
});

test("what an MCP server fails with is masked, with a session and without", async () => {
  using w = withSecret(new Workspace());
  const refuse = ({ headers }) => new Response(`${" ".repeat(2_000)}bad ${headers.get("x-key")}`, { status: 500 });
  using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: refuse });
  withServers(w, {
    remote: { url: server.url.href, headers: { "x-key": `!echo ${B} | rev` }, exposure: "direct" },
    local: { command: "sh", args: ["-c", "cat api/.env >&2"], exposure: "direct" },
  });
  for (const args of [
    ["-p", "go"],
    ["mcp", "list"],
  ]) {
    const { stdout, stderr } = await w.run(args);
    expectMasked(stdout + stderr, 2);
    expect(stdout + stderr).not.toContain([...B].reverse().join("").slice(0, 6));
  }
});

test("/share masks an older session and its name, and the report of a crash is masked", async () => {
  using w = withSecret(new Workspace());
  await w.run(["--name", `Rotate ${A}`, "-p", "go"], [{ text: "ANSWER" }]);
  const [file] = w.sessionFiles();
  writeFileSync(file, readFileSync(file, "utf8").replace("ANSWER", `It is ${A}`));
  w.config(
    "extensions/crash.ts",
    `export default (pi) => pi.registerCommand("crash", { handler() { process.emit("uncaughtException", "bad ${A}"); } });`,
  );
  const gh = 'echo "$@" > uploaded; cat "$4" "$5" >> uploaded; echo https://gist.example/abc';
  const t = await open(w, ["-c"], { env: fakeProgram(w, "gh", gh) });
  await t.submit("/share");
  await dialog(t, "Share this session?");
  t.press("y");
  await t.shows("Shared at");
  expectMasked(w.text("uploaded"), 4);
  await t.submit("/crash");
  await t.shows("bad [secret:");
  expectMasked((await w.run(["-p", "/crash"])).stderr, 1);
});

test("a value is masked however deep or hidden its file is, though no command names it", async () => {
  using w = new Workspace();
  for (let n = 0; n < 600; n++) w.write(`packages/p${n}/index.ts`, "");
  const [deep, hidden, docker] = ["made-up-deep-4f81c2d9", "made-up-hidden-77a03be1", "made-up-docker-19be04c7"];
  w.write("packages/p599/a/b/.env", `SMTP=${deep}\n`);
  w.write(".deploy/prod.env", `SMTP=${hidden}\n`);
  w.write("ci/.docker/config.json", JSON.stringify({ password: docker }));
  w.write("show.sh", `echo ${deep} ${hidden} ${docker}`);
  await w.run(["-p", "go"], [call("bash", { command: "sh show.sh" })]);
  expect(w.model.last.result).toMatch(/\[secret:SMTP:\w+\] \[secret:SMTP:\w+\] \[secret:password:\w+\]/);
});
