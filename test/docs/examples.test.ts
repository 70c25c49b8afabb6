// Examples that name other hosts or programs are only read. The rest are run.

import { describe, expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { scripts } from "../../package.json";
import { loadConfiguration } from "../../plugins/mcp/config/load.ts";
import { loadConfig } from "../../plugins/web/config.ts";
import { readConfig } from "../../plugins/workflows/catalog/config.ts";
import { ROOT } from "../../scripts/build/root.ts";
import { parseArguments } from "../../src/cli/arguments.ts";
import { allSubcommands } from "../../src/cli/subcommands.ts";
import { ModelRuntime } from "../../src/providers/model-runtime.ts";
import { themeFileSchema } from "../../src/render/theme/theme-file.ts";
import { readSettingsLayer } from "../../src/runtime/config/settings-layer.ts";
import { readManifest } from "../../src/runtime/resources/packages/manifest.ts";
import { readKeybindingsFile } from "../../src/ui/keys/keybindings-file.ts";
import { Rpc } from "../support/rpc.ts";
import { TestTerminal } from "../support/terminal.ts";
import { call, jsonLines, Workspace } from "../support/workspace.ts";
import { blocksIn } from "./manual.ts";

const subcommands = await allSubcommands(["--no-extensions"]);

/** Each reads a file as atomic does, and throws or returns what is wrong with it. */
const READERS = {
  "settings.json": (path) => readSettingsLayer("global", path).diagnostics,
  "models.json": (path) => new ModelRuntime(dirname(path)).diagnostics,
  "auth.json": (path) => new ModelRuntime(dirname(path)).diagnostics,
  "keybindings.json": (path) => readKeybindingsFile(path).diagnostics,
  "web-search.json": (path) => {
    const warnings = [];
    loadConfig({ pi: { agentDir: dirname(path), warn: (text) => warnings.push(text) }, warned: new Set() });
    return warnings;
  },
  "package.json": (path) => (readManifest(dirname(path)) ? [] : ["no manifest"]),
  "theme.json": async (path) => themeFileSchema().safeParse(await Bun.file(path).json()).error?.issues ?? [],
  "mcp.json": (path) => {
    const { errors, warnings } = loadConfiguration([path]);
    return [...errors, ...warnings];
  },
  "extensions/workflow/config.json": (path) =>
    readConfig({ projectDirs: [], agentDirs: [join(path, "../../..")] }).named.length > 0 ? [] : ["no workflow"],
};

/** The file that a JSON example is for, by a key that only such a file has. Any other is taken for settings. */
const FILES_BY_KEY = {
  providers: "models.json",
  type: "auth.json",
  "app.suspend": "keybindings.json",
  perplexityApiKey: "web-search.json",
  keywords: "package.json",
  colors: "theme.json",
  mcpServers: "mcp.json",
  maxDepth: "extensions/workflow/config.json",
};

const sentTexts = (w) => w.model.last.messages.map(({ text }) => text);

async function succeeds(w, args, script = []) {
  expect(await w.run(args, script)).toMatchObject({ code: 0, stderr: "" });
}

async function readsAsConfiguration(w, text) {
  const file = Object.entries(FILES_BY_KEY).find(([key]) => text.includes(`"${key}":`))?.[1] ?? "settings.json";
  expect(await READERS[file](w.config(file, text))).toEqual([]);
}

/** Runs a program beside the installed package, with `atomic` on its PATH. */
async function runsAsProgram(w, text, language) {
  mkdirSync(join(w.project, "node_modules"));
  symlinkSync(ROOT, join(w.project, "node_modules/atomic-agent"));
  await Bun.$`chmod +x ${w.write("../bin/atomic", `#!/bin/sh\nexec ${w.agent.join(" ")} "$@"\n`)}`;
  const command =
    language === "js" ? ["node", w.write("main.mjs", text)] : [process.execPath, w.write("main.ts", text)];
  const child = Bun.spawn(command, { cwd: w.project, env: { ...w.env, PATH: `${w.root}/bin:${w.env.PATH}` } });
  w.onDispose(() => child.kill("SIGKILL"));
  expect([await child.stdout.text(), await child.exited]).toEqual(["done\n", 0]);
}

/** By page and language. JSON that is not listed is configuration. */
const TRIALS = {
  "docs/codemode.md js": async (w, code) => {
    w.write("titled.md", "# Title\n");
    w.write("bare.md", "Text\n");
    await Bun.$`git init -q && git add .`.cwd(w.project).env(w.env);
    await succeeds(w, ["--tools", "+codemode", "-p", "go"], [call("codemode", { code })]);
    expect(w.model.last.result.match(/\w+\.md/g)).toEqual(["bare.md"]);
  },
  "docs/editors.md json": (_w, text) => {
    expect(parseArguments(JSON.parse(text).agent_servers.atomic.args).options).toEqual({ mode: "acp" });
  },
  "docs/extension-events.md ts": async (w, text) => {
    w.config("extensions/again.ts", `export default (pi) => { ${text} };`);
    await succeeds(w, ["-p", "go"]);
    expect(sentTexts(w)).toEqual(["go", "Check your work first."]);
  },
  "docs/extension-helpers.md ts": async (w, text) => {
    w.config("extensions/log.ts", text);
    expect(await w.tool("git_log", {})).toContain("This folder has no commits.");
  },
  "docs/dialog-kit.md tsx": async (w, text) => {
    const terminal = new TestTerminal(w, ["-e", w.write("deploy.tsx", text)]);
    await terminal.ready();
    await terminal.submit("/deploy");
    await terminal.shows("enter deploy");
    terminal.press("down", "enter");
    await terminal.shows("Chose production");
  },
  "docs/extension-ui.md tsx": async (w, text) => {
    w.config("extensions/count.tsx", text);
    const t = new TestTerminal(w, ["/count"]);
    await t.shows("0 keys so far");
    t.type("a");
    await t.shows("1 keys so far");
    t.type("\r");
    await t.shows("Counted 1");
  },
  "docs/extensions.md ts": async (w, text) => {
    w.config("extensions/todos.ts", text);
    w.write(".atomic/targets.txt", "staging");
    if (text.includes("subcommands")) return expect((await w.run(["targets"])).stdout).toContain("not trusted");
    if (text.includes("registerSettings")) return succeeds(w, ["-p", "/target"]);
    if (text.includes("changeFiles")) {
      await succeeds(w, ["-p", "/shelve .atomic/targets.txt"]);
      return expect(w.text("old/.atomic/targets.txt")).toBe("staging");
    }
    await succeeds(w, ["-p", "/todos src"], [call("list_todos", {}), call("bash", { command: "echo git push" })]);
    expect(sentTexts(w).filter(Boolean)).toEqual([
      "Rank the TODO comments in src.",
      "None.",
      expect.stringContaining("I push."),
    ]);
  },
  "docs/hooks.md json": async (w, text) => {
    w.config("settings.json", { defaultProvider: "scripted", defaultModel: "scripted-1", ...JSON.parse(text) });
    expect(await w.tool("bash", { command: "echo git push" })).toBe("I push.");
  },
  "docs/context-files.md markdown": async (w, text) => {
    w.write(text.includes("paths:") ? ".claude/rules/api.md" : "AGENTS.md", text);
    w.write("docs/style.md", "Use tabs.");
    await succeeds(w, ["--approve", "-p", "go"], [call("read", { path: w.write("src/api/a.ts", "1") })]);
    expect(w.model.last.raw).toContain(text.includes("paths:") ? "Validate every" : "Use tabs.");
  },
  "docs/migrating.md markdown": async (w, text) => {
    w.write(".claude/commands/git/commit.md", text);
    w.write("docs/commits.md", "Be brief.");
    await Bun.$`git init -q && git add docs`.cwd(w.project).env(w.env);
    await succeeds(w, ["--approve", "-p", "/git:commit me"]);
    expect(sentTexts(w)[0]).toMatch(/for me,[\s\S]*\+Be brief[\s\S]*<file name="docs\/commits.md">/);
  },
  "docs/prompt-templates.md markdown": async (w, text) => {
    w.config("prompts/review.md", text);
    await succeeds(w, ["-p", "/review a.ts"]);
    expect(sentTexts(w)).toEqual(["Review a.ts, with an eye to correctness."]);
  },
  "docs/rpc.md json": async (w, text) => {
    const [command, ...replies] = jsonLines(text);
    const rpc = new Rpc(w);
    rpc.write(JSON.stringify(command));
    await rpc.event("agent_settled");
    for (const reply of replies) expect(rpc.records.find(({ type }) => type === reply.type)).toMatchObject(reply);
  },
  "docs/sdk.md js": runsAsProgram,
  "docs/sdk.md ts": runsAsProgram,
  "docs/session-format.md json": async (w, text) => {
    await succeeds(w, ["--fork", w.write("session.jsonl", text), "-p", "go"]);
    expect(sentTexts(w)[0]).toBe("Hello");
  },
  "docs/skills.md markdown": async (w, text) => {
    w.config("skills/release/SKILL.md", text);
    await succeeds(w, ["-p", "/skill:release"]);
    expect(sentTexts(w)[0]).toContain("Run scripts/check.sh");
  },
  "docs/subagents.md markdown": async (w, text) => {
    w.config("agents/reviewer.md", text);
    await succeeds(w, ["-p", "go"], [call("subagent", { agent: "reviewer", task: "Look" })]);
    expect(w.model.requests.map(({ system }) => system).join()).toContain("You review changes.");
  },
  "docs/subagents.md ts": async (w, text) => {
    w.config(
      "extensions/sum.ts",
      `export default (pi) => pi.registerCommand("sum", { async handler(_, ctx) { ${text} } });`,
    );
    expect((await w.run(["-p", "/sum"])).code).toBe(0);
    expect(sentTexts(w).at(-1)).toContain("Summarize README.md");
  },
  // test/workflows runs it to its end.
  "docs/workflows.md ts": async (w, text) => {
    w.config("workflows/upgrade.ts", text);
    expect((await w.run(["workflow", "inputs", "upgrade"])).stdout).toContain("library");
  },
};

test.each(blocksIn("json", "jsonc", "js", "ts", "tsx", "markdown"))(
  "the $language example in $page works",
  async ({ page, language, text }) => {
    using w = new Workspace();
    const trial = TRIALS[`${page} ${language}`] ?? (language.startsWith("json") ? readsAsConfiguration : undefined);
    if (!trial) throw new Error(`Add a trial of the ${language} example in ${page}.`);
    await trial(w, text, language);
  },
);

test("every value that atomic-agent/plugin exports is documented", async () => {
  const page = await Bun.file(join(ROOT, "docs/extension-helpers.md")).text();
  const names = Object.keys(await import("../../src/sdk/plugin.ts"));
  expect(names.filter((name) => !new RegExp(`\`${name}\\b`).test(page))).toEqual([]);
});

describe("the shell examples", () => {
  const lines = blocksIn("sh").flatMap(({ text }) => text.split("\n").map((line) => line.replace(/ +# .*/, "")));
  const argumentsOf = (program) =>
    lines.flatMap((line) => new RegExp(`(?:^|\\| )${program} (.+)`).exec(line)?.[1] ?? []);

  test.each(argumentsOf("atomic"))("atomic %s names what exists", async (line) => {
    const words = line.match(/"[^"]*"|\S+/g);
    const subcommand = subcommands.get(words[0]);
    if (subcommand?.usage === "<verb>") expect(subcommand.verbs).toContain(words[1]);
    if (subcommand) return;
    // A flag that the parser does not know must be a bundled plugin's.
    const flags = parseArguments(words).words.filter(({ kind }) => kind === "flag");
    using w = new Workspace();
    const help = flags.length > 0 ? (await w.run(["--help"])).stdout : "";
    expect(flags.filter(({ name }) => !help.includes(`--${name} `))).toEqual([]);
  });

  test.each(argumentsOf("npm run"))("npm run %s is a script", (line) => {
    expect(scripts).toHaveProperty([line.split(" ")[0]]);
  });
});
