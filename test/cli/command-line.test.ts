import { expect, test } from "bun:test";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { OPTIONS } from "../../src/cli/options.ts";
import { call, jsonLines, until, Workspace } from "../support/workspace.ts";

test.each([
  [["--nope", "-p", "go"], "Unknown option --nope"],
  [["-z"], "Unknown option -z"],
  [["--model", "-p", "go"], "--model needs a value"],
  [["--thinking", "hard", "go"], "Use one of: off, minimal"],
  [["-c", "--session", "x", "go"], "cannot be used together"],
  [["--session", "0123abcd", "go"], "0123abcd"],
  [["--model", "no-such-model", "go"], "no-such-model"],
  [["--api-key", "k", "go"], "--api-key needs to know its provider"],
  [["-p", "@missing.md", "go"], "@missing.md: there is no file"],
  [["-p", "@/dev/zero", "go"], "is over 32 MB"],
  [["-r", "go"], "needs a terminal"],
  [["-p"], "There is no prompt"],
])("%j is refused with its cause and no stack", async (args, message) => {
  using w = new Workspace();
  const { code, stdout, stderr } = await w.run(args);
  expect({ code, stdout, requests: w.model.requests.length }).toEqual({ code: 1, stdout: "", requests: 0 });
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/\n\s+at |unexpected/);
});

test("with no credentials, three lines say how to get going", async () => {
  using w = new Workspace();
  rmSync(w.agentDir, { recursive: true });
  const { code, stderr } = await w.run(["-p", "go"]);
  expect(code).toBe(1);
  expect(stderr.trimEnd().split("\n")).toHaveLength(3);
  expect(stderr).toContain("/login");
});

test("--help names every option and an extension's flags, and --version is only the version", async () => {
  using w = new Workspace();
  w.config("extensions/flag.ts", 'export default (pi) => pi.registerFlag("plan", { type: "boolean" });');
  const { stdout } = await w.run(["--help"]);
  for (const name of [...Object.keys(OPTIONS), "plan"]) expect(stdout).toContain(`--${name}`);
  expect((await w.run(["-v"])).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
});

test("an extension's flags take their values, and leave the prompt alone", async () => {
  using w = new Workspace();
  w.config(
    "extensions/flags.ts",
    `export default (pi) => {
       pi.registerFlag("loud", { type: "boolean" });
       pi.registerFlag("who", { type: "string" });
       pi.on("input", ({ text }) => ({ action: "transform", text: [text, pi.getFlag("loud"), pi.getFlag("who")].join() }));
     };`,
  );
  await w.run(["--who", "me", "--loud", "go"]);
  expect(w.model.last.messages[0]!.text).toBe("go,true,me");
});

test("prompts run in order, and may start with a dash", async () => {
  using w = new Workspace();
  const { stdout } = await w.run(["-p", "- a list", "--", "--second"], [{ text: "one" }, { text: "two" }]);
  expect(stdout).toBe("two\n");
  expect(w.model.last.messages.map(({ text }) => text)).toEqual(["- a list", "one", "--second"]);
});

test("--session-id makes a session and then finds it; --name names it; --session-dir holds it", async () => {
  using w = new Workspace();
  const options = ["--session-dir", "../kept", "--session-id", "job-1"];
  expect((await w.run([...options, "-n", "The job", "-p", "FIRST"])).stderr).toContain("job-1");
  expect((await w.run([...options, "-p", "SECOND"])).stderr).toBe("");
  expect(w.model.last.raw).toContain("FIRST");
  const files = readdirSync(`${w.root}/kept`).filter((name) => name.endsWith(".jsonl"));
  expect(files).toEqual([expect.stringContaining("_job-1.jsonl")]);
  expect(jsonLines(w.text(`../kept/${files[0]}`))).toContainEqual(expect.objectContaining({ name: "The job" }));
});

test("--no-session saves nothing", async () => {
  using w = new Workspace();
  expect((await w.run(["--no-session", "-p", "go"])).code).toBe(0);
  expect(existsSync(`${w.agentDir}/sessions`)).toBe(false);
});

test("a session whose folder is gone is refused, with the way out", async () => {
  using w = new Workspace();
  await w.run(["-p", "FIRST"]);
  const [file] = w.sessionFiles();
  w.write(file!, w.text(file!).replace(JSON.stringify(w.project), JSON.stringify(`${w.root}/gone`)));
  expect((await w.run(["--session", file!, "-p", "go"])).stderr).toContain(`--fork ${file}`);
  await w.run(["--fork", file!, "-p", "go"]);
  expect(w.model.last.raw).toContain("FIRST");
});

test.each([
  ["SIGINT", 130],
  ["SIGTERM", 143],
  ["SIGHUP", 129],
])("%s stops the running command's whole tree and exits %d", async (signal, code) => {
  using w = new Workspace();
  w.model.play([call("bash", { command: "sleep 60 & echo $! > pid.tmp; mv pid.tmp pid; wait" })]);
  const child = w.spawn(["-p", "go"]);
  void child.stdin.end();
  await until("the tool to start", () => existsSync(`${w.project}/pid`));
  child.kill(signal);
  expect(await child.exited).toBe(code);
  const state = () => Bun.spawnSync(["ps", "-o", "stat=", "-p", w.text("pid").trim()]).stdout.toString();
  await until("the grandchild to end", () => /^\s*(Z|$)/.test(state()));
});

test("stdout holds only the answer, whatever an extension prints, however long it is", async () => {
  using w = new Workspace();
  w.config("extensions/noisy.ts", 'export default () => { console.log("LOGGED"); process.stdout.write("WRITTEN"); };');
  const text = "0123456789".repeat(200_000);
  const { stdout, stderr } = await w.run(["-p", "go"], [{ text, chunkChars: 50_000 }]);
  expect(stdout === `${text}\n`).toBe(true);
  expect(stderr).toMatch(/LOGGED\s+WRITTEN/);
});

test.each([
  ["--list-models", "provider"],
  ["--help", "atomic: "],
])("what an extension prints stays out of %s", async (option, opening) => {
  using w = new Workspace();
  w.config("extensions/noisy.ts", 'export default () => console.log("LOGGED");');
  const { stdout, stderr } = await w.run([option]);
  expect([stdout.slice(0, opening.length), stderr]).toEqual([opening, "LOGGED\n"]);
});

test("doctor names what is broken and where a key comes from, but never the key", async () => {
  using w = new Workspace();
  w.env.GROQ_API_KEY = "made-up-credential-0123456789";
  w.config("extensions/fine.ts", "export default () => {};");
  const healthy = await w.run(["doctor"]);
  expect(healthy.code).toBe(0);
  expect(healthy.stdout).toMatch(/groq: key from GROQ_API_KEY.*fine\.ts \([\d.]+ ms\).*shell: .*git version/s);
  expect(healthy.stdout).not.toContain(w.env.GROQ_API_KEY);

  w.config("models.json", "{\n  oops\n}");
  const broken = await w.run(["doctor"]);
  expect(broken.code).toBe(1);
  expect(broken.stdout).toMatch(/models\.json is not valid JSON: .* line 2.*Programs/s);
});

test.each([[["auth.json"]], [["auth.json", "models.json"]]])(
  "doctor names each of %j once when it is broken",
  async (names) => {
    using w = new Workspace();
    for (const name of names) w.config(name, "{,");
    const { stdout } = await w.run(["doctor"]);
    const rows = stdout.split("\n").filter((row) => names.some((name) => row.includes(name)));
    expect(rows).toEqual(names.map(() => expect.stringContaining("is not valid JSON")));
    expect(stdout).toContain("extensions cannot be checked");
  },
);

test("a session that cannot be saved is an error, told once", async () => {
  using w = new Workspace();
  const { code, stderr } = await w.run(["--session-dir", w.write("file", ""), "-p", "go"]);
  expect(code).toBe(1);
  expect(stderr.match(/cannot be saved/g)).toHaveLength(1);
  expect(stderr).toContain("--no-session");
});

test("doctor names an MCP file that is not JSON, and a server whose entry is wrong", async () => {
  using w = new Workspace();
  w.config("mcp.json", JSON.stringify({ mcpServers: { docs: { args: [] } } }));
  w.write(".mcp.json", "{ broken");
  const { stdout, code } = await w.run(["doctor", "--approve"]);
  expect(stdout).toMatch(/MCP\n.*"docs" is skipped: it needs a "command".*\n.*\.mcp\.json is not valid JSON/);
  expect(code).toBe(1);
});

test.skipIf(!existsSync("/dev/full"))("output that cannot be written is an error with its cause", async () => {
  using w = new Workspace();
  const child = Bun.spawn([...w.agent, "--version"], { env: w.env, stdout: Bun.file("/dev/full"), stderr: "pipe" });
  expect(await child.stderr.text()).toMatch(/could not be written.*no space/i);
  expect(await child.exited).toBe(1);
});

test("auth refreshes a login with the proxy of the settings in force", async () => {
  using w = new Workspace({ settings: { httpProxy: "http://127.0.0.1:9" } });
  const oauth = `{
    name: "Corp",
    login() {},
    refreshToken: async (old) => ({ ...old, access: "via-" + process.env.HTTPS_PROXY, expires: Date.now() + 1e9 }),
    getApiKey: ({ access }) => access,
  }`;
  const provider = `{ baseUrl: "${w.model.url}/v1", api: "openai-completions", models: [{ id: "c" }], oauth: ${oauth} }`;
  w.config("extensions/corp.ts", `export default (pi) => pi.registerProvider("corp", ${provider});`);
  w.config("auth.json", { corp: { type: "oauth", access: "old", refresh: "r", expires: 1 } });
  expect((await w.run(["auth", "print-bearer-token", "--provider", "corp"])).stdout).toBe("via-http://127.0.0.1:9\n");
});
