import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { withServers } from "../mcp/servers.ts";
import { git } from "../rewind/support.ts";
import { Rpc } from "../support/rpc.ts";
import { KEY_LINES, madeUp, PRIVATE_KEY } from "../support/secrets.ts";
import { call, header, Workspace } from "../support/workspace.ts";

const [A, B, C, D, E] = [..."ABCDE"].map((seed) => madeUp(24, seed));
const TOKEN = `ghp_${madeUp(36)}`;
const bash = (command) => call("bash", { command });
const placeholder = (text) => /\[secret:[^\]]+\]/.exec(text)[0];
const leaked = (text, secrets) => secrets.filter((secret) => text.includes(secret));
const stored = (w) => readFileSync(w.sessionFiles()[0], "utf8");

test("no tool shows a secret of the environment, of a file or of a login", async () => {
  using w = new Workspace();
  w.env.DEPLOY_TOKEN = A;
  w.write(".env", `SESSION=${B}\n`);
  w.write("api/.env.production", "db_password=tigerlily\n");
  w.write("web/.env", `OTHER=${E}\n`);
  w.write("../home/.aws/credentials", `[default]\naws_session_token=${C}\n`);
  w.config("mcp-auth.json", { version: 1, servers: { s: { tokens: { access_token: D } } } });
  w.write("../home/.ssh/id_rsa", PRIVATE_KEY);
  w.write("config.py", `KEY = """\n${PRIVATE_KEY.replace(KEY_LINES[1], madeUp(64, "py"))}"""`);
  w.write("log.txt", `${[A, B, C, D, TOKEN].join(" ")}\n`);
  await w.run(
    ["-p", "go"],
    [
      call("read", { path: "log.txt" }),
      bash("cd api && cat .env*"),
      bash("grep -r OTHER ."),
      bash("tail -n 3 ~/.ssh/id_rsa"),
      call("search", { pattern: madeUp(64, "py").slice(3, 9), context: 0 }),
    ],
  );
  const secrets = [A, B, C, D, E, TOKEN, "tigerlily", KEY_LINES[2], madeUp(64, "py")];
  expect(leaked(w.model.last.raw + stored(w), secrets)).toEqual([]);
  const results = w.model.requests.slice(1).map(({ result }) => /\[secret:([^:]+)/.exec(result)?.[1]);
  expect(results).toEqual(["DEPLOY_TOKEN", "db_password", "OTHER", "private-key", "private-key"]);
});

test("attachments, piped input, instructions and templates are masked, and what the user typed is not", async () => {
  using w = new Workspace();
  w.write("deploy/.env", `X=${A}\n`);
  w.env.ANTHROPIC_API_KEY = B;
  w.config("AGENTS.md", `Use ${TOKEN}`);
  w.config("prompts/t.md", `Template ${B} and $1`);
  const typed = `ghp_${madeUp(36, "typed")}`;
  await w.run(["-p", "@deploy/.env", "review", `/t ${typed}`], [], `+key = ${B}\n`);
  expect(leaked(w.model.last.raw, [A, B, TOKEN, typed])).toEqual([typed]);
});

test("write and edit put a secret back into its own file, also in a later process", async () => {
  using w = new Workspace();
  w.write(".env", `KEY=${A}\nDB_PASSWORD=tiger\nPORT=1\n`);
  const rewrite = ({ result }) => call("write", { path: ".env", content: result.replace("PORT=1", "PORT=2") });
  await w.run(["-p", "go"], [call("read", { path: ".env:raw" }), rewrite]);
  expect(w.text(".env").trim()).toBe(`KEY=${A}\nDB_PASSWORD=tiger\nPORT=2`);
  const key = placeholder(w.model.last.raw);
  await w.run(
    ["-c", "-p", "go"],
    [
      call("edit", { path: ".env", edits: [{ oldText: `KEY=${key}`, newText: `API_KEY=${key}` }] }),
      ({ result }) => call("edit", { input: `${header(result)}\ndelete 1` }),
      ({ result }) => call("edit", { input: `${header(result)}\ninsert tail:\n+LAST=${key}` }),
    ],
  );
  expect(w.text(".env").trim()).toBe(`DB_PASSWORD=tiger\nPORT=2\nLAST=${A}`);
  expect(leaked(w.model.last.raw + stored(w), [A, "tiger"])).toEqual([]);
});

test("a secret that is learned late leaves the earlier results too", async () => {
  using w = new Workspace();
  w.write("log.txt", `logged in with ${A}\n`);
  w.write("../other/.env", `DB_PASSWORD=${A}\n`);
  const read = (path) => call("read", { path });
  await w.run(["-p", "go"], [read("log.txt"), bash("true"), bash("echo"), read("../other/.env"), bash("true")]);
  expect(w.model.requests.map(({ raw }) => raw.includes(A))).toEqual([false, true, true, true, false, false]);
  expect(w.model.last.raw).toContain("logged in with [secret:DB_PASSWORD:");
});

test("anywhere else a placeholder is refused, with the remedy", async () => {
  using w = new Workspace();
  w.write(".env", `KEY=${A}\n`);
  w.write("doc.md", "It prints [secret:KEY:000000].\n");
  await w.run(
    ["-p", "go"],
    [
      bash("cat .env"),
      ({ raw }) => bash(`echo KEY=${placeholder(raw)} > .env`),
      ({ raw }) => call("write", { path: "copy.txt", content: placeholder(raw) }),
      call("edit", { path: ".env", edits: [{ oldText: "KEY=", newText: "OLD=[credential masked]\nKEY=" }] }),
      call("edit", {
        path: "doc.md",
        edits: [{ oldText: "prints [secret:KEY:000000]", newText: "is [secret:KEY:000000]" }],
      }),
    ],
  );
  expect(w.model.requests.slice(2).map(({ result }) => result.includes("$NAME"))).toEqual([true, true, true, false]);
  expect([w.text(".env"), existsSync(`${w.project}/copy.txt`)]).toEqual([`KEY=${A}\n`, false]);
  expect(w.text("doc.md")).toBe("It is [secret:KEY:000000].\n");
});

test("a failed MCP server's log is masked", async () => {
  using w = new Workspace();
  withServers(w, {
    s: { command: "sh", args: ["-c", "echo bad $API_TOKEN >&2; exit 1"], env: { API_TOKEN: A }, exposure: "direct" },
  });
  for (const args of [
    ["-p", "go"],
    ["mcp", "list"],
  ]) {
    const { stdout, stderr } = await w.run(args);
    expect(stdout + stderr).toContain("bad [secret:");
  }
});

test("exports leave out !! commands, and mask what an older session stored", async () => {
  using w = new Workspace();
  const rpc = new Rpc(w);
  await rpc.send("bash", { command: "echo SHARED" });
  await rpc.send("bash", { command: "echo PRIVATE", excludeFromContext: true });
  w.model.play([{ text: `It is ${TOKEN}` }]);
  await rpc.prompt("go");
  for (const name of ["out.html", "out.jsonl"]) {
    await w.run(["--export", w.sessionFiles()[0], name]);
    expect(leaked(w.text(name), ["SHARED", "PRIVATE", TOKEN])).toEqual(["SHARED"]);
  }
  expect((await w.run(["--no-session", "--import", "out.jsonl", "-p", "again"])).code).toBe(0);
  expect(w.model.last.raw).toContain("SHARED");
});

test("an exempt file is shown as it is, but for the credentials in use", async () => {
  using w = new Workspace({ settings: { secrets: { exempt: ["fixtures", ".env.test"] } } });
  w.env.ANTHROPIC_API_KEY = B;
  w.write("fixtures/a/keys.txt", `${TOKEN} ${B}\n${PRIVATE_KEY}\n`);
  w.write(".env.test", `API_KEY=${A}\n`);
  w.write(".env", `API_KEY=${C}\n`);
  await w.run(["-p", "go"], [call("read", { path: "fixtures/a/keys.txt" }), bash("cat .env.test .env")]);
  expect(leaked(w.model.last.raw, [TOKEN, KEY_LINES[0], A, B, C])).toEqual([TOKEN, KEY_LINES[0], A]);
});

test("what an older session stored unmasked is not sent again", async () => {
  using w = new Workspace();
  await w.run(["-p", "go"], [bash("echo OLD_$((6*7))")]);
  await Bun.write(w.sessionFiles()[0], stored(w).replaceAll("OLD_42", TOKEN));
  await w.run(["-c", "-p", "again"]);
  expect([w.model.last.raw.includes(TOKEN), w.model.last.raw.includes("[secret:github-token:")]).toEqual([false, true]);
});

test("nor does a compaction bring it back", async () => {
  using w = new Workspace();
  await w.run(["-p", "go"], [bash("seq 3000"), bash("echo OLD_$((6*7))"), bash("echo a"), bash("echo b")]);
  await Bun.write(w.sessionFiles()[0], stored(w).replaceAll("OLD_42", TOKEN));
  const rpc = new Rpc(w, ["-c"]);
  await rpc.prompt("again");
  expect((await rpc.send("compact")).success).toBe(true);
  await rpc.prompt("once more");
  expect(w.model.requests.filter(({ raw }) => raw.includes(TOKEN)).length).toBe(0);
  expect(w.model.last.messages[0].text).toContain("[secret:github-token:");
});

test.concurrent.each([
  ["grep -rh SMTP .", ""],
  ["for d in apps/*; do cat $d/.env; done", ""],
  ["git diff", "echo SMTP=x > apps/api/.env"],
  ["git log -p", "git rm -rq apps"],
  ["git show HEAD:apps/api/.env", "rm -r apps"],
])("a package's dotenv file is masked in the output of %s", async (command, change) => {
  using w = new Workspace();
  w.write("apps/api/.env", `SMTP=${A}\n`);
  git(w.project, "init", "-q");
  git(w.project, "add", "-A");
  git(w.project, "commit", "-qm", "start");
  Bun.spawnSync(["sh", "-c", change], { cwd: w.project });
  expect(await w.tool("bash", { command })).toContain("SMTP=[secret:SMTP:");
});

test("a translation that is called auth.json holds no secret", async () => {
  using w = new Workspace();
  w.write("locales/en/auth.json", '{"forgotPassword": "Forgot your password?"}');
  expect(await w.tool("read", { path: "locales/en/auth.json" })).toContain("Forgot your password?");
});

test("a job that pauses in the middle of a secret shows no part of it", async () => {
  using w = new Workspace();
  w.env.API_TOKEN = `a1${A}`;
  const command = 'read a; printf "is %.20s" $API_TOKEN; read a; echo $API_TOKEN | cut -c21-';
  const input = (pattern) => call("job", { action: "input", text: "", pattern });
  await w.run(["-p", "go"], [call("bash", { command, background: true }), input("is "), input("\n")]);
  expect(w.model.last.raw).not.toContain(A.slice(0, 8));
  expect(w.model.last.result).toContain("is [secret:API_TOKEN:");
});

test("what an extension sends to a model, or fails with, is masked", async () => {
  using w = new Workspace();
  w.write(".env", `SMTP=${A}\n`);
  w.write("api/.env", `IMPORTED=${B}\n`);
  w.write("AGENTS.md", "@api/.env\n");
  w.config(
    "extensions/e.ts",
    `import { complete } from "@earendil-works/pi-ai";
     const messages = [{ role: "user", content: "see ${A}", timestamp: Date.now() }];
     export default (pi) => {
       pi.registerTool({ name: "t", description: "${A}", parameters: { type: "object" }, execute() {} });
       pi.on("context", (event) => ({ messages: [...event.messages, ...messages] }));
       pi.on("session_start", async (_, ctx) => {
         await complete(ctx.model, { messages });
         await ctx.modelRegistry.complete(ctx.model, { systemPrompt: "${A}", messages });
         throw new Error("bad ${A}");
       });
     };`,
  );
  const { stderr } = await w.run(["--approve", "-p", `I typed ${TOKEN}`]);
  expect(w.model.requests.map(({ raw }) => leaked(raw, [A, B, TOKEN]))).toEqual([[], [], [TOKEN]]);
  expect(w.model.last.system).toContain("IMPORTED=[secret:");
  expect(stderr).toContain("bad [secret:SMTP:");
});
