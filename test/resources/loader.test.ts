import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { SettingsManager } from "../../src/runtime/config/settings-manager.ts";
import { filesNeedingTrust } from "../../src/runtime/resources/files-needing-trust.ts";
import { bundledPlugins, DefaultResourceLoader } from "../../src/sdk/bundled-plugins.ts";
import { Workspace } from "../support/workspace.ts";

const skill = (description: string, more = "") => `---\ndescription: ${description}\n${more}---\nBody`;

/** What loads, as paths from the workspace's root. Whatever the machine has outside it is left out. */
async function load(w: Workspace, { trusted = true, cwd = w.project, ...options } = {}) {
  const settingsManager = SettingsManager.create(cwd, w.agentDir, { projectTrusted: trusted });
  const loader = new DefaultResourceLoader({ cwd, agentDir: w.agentDir, settingsManager, ...options });
  await loader.reload();
  const inside = (path: string) => path.startsWith(w.root);
  const { current } = loader;
  return {
    ...current,
    workflowPaths: loader.find("workflows"),
    extensions: current.extensions.map(({ sourceInfo }) =>
      relative(w.root, sourceInfo.path).replace("home/.atomic/agent", "~"),
    ),
    skills: current.skills.filter(({ filePath }) => inside(filePath)),
    context: current.contextFiles.filter(({ path }) => inside(path)).map(({ content }) => content),
    problems: current.diagnostics.map(({ type, message }) => `${type}: ${message}`),
  };
}

test("extensions load in order: -e, the project, the user, packages; each once", async () => {
  using w = new Workspace({ settings: { extensions: ["listed.ts", "extensions/a.ts"], packages: ["../../../pack"] } });
  for (const file of [
    "given.ts",
    ".atomic/own.ts",
    ".atomic/extensions/p.ts",
    ".pi/extensions/p.ts",
    ".pi/extensions/old.js",
  ])
    w.write(file, "");
  for (const file of [
    "listed.ts",
    "extensions/a.ts",
    "extensions/b/index.ts",
    "extensions/b/index.js",
    "extensions/b/part.ts",
  ])
    w.config(file, "");
  for (const file of ["c/main.ts", "c/index.ts", "types.d.ts", ".hidden.ts", "data/config.json"])
    w.config(`extensions/${file}`, "");
  w.config("extensions/c/package.json", { pi: { extensions: ["./main.ts"] } });
  w.write(".atomic/settings.json", '{"extensions":["own.ts"]}');
  w.write("../pack/extensions/x.tsx", "");
  symlinkSync(join(w.project, "given.ts"), join(w.agentDir, "extensions/link.ts"));

  const { extensions, problems } = await load(w, { additionalExtensionPaths: ["given.ts"] });
  expect(problems).toEqual([]);
  expect(extensions).toEqual([
    ...["given.ts", ".atomic/own.ts", ".atomic/extensions/p.ts", ".pi/extensions/old.js"].map(
      (file) => `project/${file}`,
    ),
    ...[
      "~/listed.ts",
      "~/extensions/a.ts",
      "~/extensions/b/index.ts",
      "~/extensions/c/main.ts",
      "pack/extensions/x.tsx",
    ],
  ]);
  expect((await load(w, { noExtensions: true, additionalExtensionPaths: ["given.ts"] })).extensions).toEqual([
    "project/given.ts",
  ]);
});

test("nothing of an untrusted project loads, and all of it is named as gated", async () => {
  using w = new Workspace();
  const files = {
    ".atomic/settings.json": '{"packages":["../pack"]}',
    ".pi/extensions/a.ts": "",
    ".atomic/skills/s/SKILL.md": skill("d"),
    ".agents/skills/t/SKILL.md": skill("d"),
    ".atomic/prompts/p.md": "p",
    ".atomic/themes/t.json": "{}",
    ".atomic/workflows/w.ts": "",
    ".atomic/SYSTEM.md": "s",
    ".pi/APPEND_SYSTEM.md": "a",
    "AGENTS.md": "c",
  };
  for (const [path, text] of Object.entries({ ...files, "pack/index.ts": "" })) w.write(path, text);
  const counts = (found) =>
    [
      found.extensions,
      found.skills,
      found.prompts,
      found.themePaths,
      found.workflowPaths,
      found.context,
      found.appendSystemPrompt,
      found.systemPrompt ?? "",
    ].map(({ length }) => length);
  expect(counts(await load(w))).toEqual([2, 2, 1, 1, 1, 1, 1, 1]);
  expect(counts(await load(w, { trusted: false }))).toEqual([0, 0, 0, 0, 0, 0, 0, 0]);
  const contributions = bundledPlugins().map(({ module }) => module.contributes ?? {});
  const gated = filesNeedingTrust(w.project, w.agentDir, contributions);
  expect(Object.keys(files).filter((file) => !gated.some((path) => join(w.project, file).startsWith(path)))).toEqual(
    [],
  );
});

test.each([
  [undefined, ["a", "b", "c"]],
  [[], []],
  [
    ["a.ts", "lib/c*"],
    ["a", "c"],
  ],
  [["!*.ts", "+lib/b.ts"], ["b"]],
  [
    ["+lib/b.ts", "-lib/b.ts"],
    ["a", "c"],
  ],
  [["+lib/draft.ts"], ["a", "b", "c"]],
])("the package filter %j narrows the manifest to %j", async (filter, expected) => {
  using w = new Workspace({ settings: { packages: [{ source: "npm:pack@1.0.0", extensions: filter }] } });
  w.config("npm/node_modules/pack/package.json", {
    atomic: { extensions: ["lib/*.ts", "!draft.ts"] },
    pi: { extensions: [] },
  });
  for (const name of ["a", "b", "c", "draft"]) w.config(`npm/node_modules/pack/lib/${name}.ts`, "");
  expect((await load(w)).extensions).toEqual(expected.map((name) => `~/npm/node_modules/pack/lib/${name}.ts`));
});

test("a project's package replaces the user's, or with autoload false only adjusts it", async () => {
  using w = new Workspace({ settings: { packages: ["git:example.com/u/r"] } });
  for (const name of ["a", "b"]) w.config(`git/example.com/u/r/extensions/${name}.ts`, "");
  w.write(".pi/git/example.com/u/r/extensions/own.ts", "");
  w.write(".atomic/settings.json", '{"packages":["https://example.com/u/r@v2"]}');
  expect((await load(w)).extensions).toEqual(["project/.pi/git/example.com/u/r/extensions/own.ts"]);
  w.write(
    ".atomic/settings.json",
    '{"packages":[{"source":"git:example.com/u/r","autoload":false,"extensions":["-extensions/a.ts"]}]}',
  );
  expect((await load(w)).extensions).toEqual(["~/git/example.com/u/r/extensions/b.ts"]);
});

test("a missing extension or package is an error, and a missing skill a warning", async () => {
  using w = new Workspace({ settings: { extensions: ["gone.ts"], skills: ["lost"], packages: ["npm:absent"] } });
  expect((await load(w)).problems).toEqual([
    expect.stringMatching(/^error: .*atomic install npm:absent/),
    expect.stringMatching(/^error: .*gone\.ts does not exist/),
    expect.stringMatching(/^warning: .*lost does not exist/),
  ]);
  expect((await load(w, { noExtensions: true })).problems.filter((text) => text.startsWith("error"))).toEqual([]);
});

test("a broken package.json costs only its own extension", async () => {
  using w = new Workspace();
  w.config("extensions/a/package.json", "{");
  w.config("extensions/b.ts", "");
  expect(await load(w)).toMatchObject({
    extensions: ["~/extensions/b.ts"],
    problems: [expect.stringMatching(/^error: .*a\/package\.json/)],
  });
});

test("skills are found below a root, but not inside a skill, an ignored folder or a loop of links", async () => {
  using w = new Workspace({ settings: { skills: ["!off"] } });
  for (const folder of ["a", "a/inner", "group/b", "ignored/c", "node_modules/d", ".hidden/e", "off"])
    w.config(`skills/${folder}/SKILL.md`, skill("d"));
  w.config("skills/lower/skill.md", "\uFEFF---\r\nDescription: Use when: asked\r\n---\r\nBody");
  w.config("skills/plain/SKILL.md", "<!-- note -->\n# My Skill\nUse this\nfor X.\n\n## Steps");
  w.config("skills/loose.md", skill("d", "disable-model-invocation: true\n"));
  w.config("skills/README.md", "Not a skill.");
  w.config("skills/.gitignore", "ignored/\n");
  symlinkSync(join(w.agentDir, "skills"), join(w.agentDir, "skills/group/loop"));
  const { skills, problems } = await load(w);
  expect(problems).toEqual([]);
  expect(skills.map((each) => [each.name, each.description, each.disableModelInvocation])).toEqual([
    ["a", "d", false],
    ["b", "d", false],
    ["loose", "d", true],
    ["lower", "Use when: asked", false],
    ["plain", "Use this for X.", false],
  ]);
});

test("a broken skill costs only itself, and a hidden one keeps a command", async () => {
  using w = new Workspace();
  w.write(".atomic/skills/same/SKILL.md", skill("project"));
  w.config("skills/same/SKILL.md", skill("user"));
  w.config("skills/broken/SKILL.md", "---\ndescription: x");
  w.write(join(w.agentDir, "skills/wide/SKILL.md"), Buffer.from(skill("d"), "utf16le"));
  const { skills, problems } = await load(w);
  expect(skills.map(({ name, description }) => [name, description])).toEqual([
    ["same", "project"],
    ["same@user", "user"],
  ]);
  expect(problems).toEqual([/is not closed/, /hidden by/, /UTF-16/].map((cause) => expect.stringMatching(cause)));
});

test(".agents/skills is searched up to the repository's root and no further", async () => {
  using w = new Workspace();
  for (const [folder, name] of [
    ["..", "outside"],
    [".", "root"],
    ["sub", "near"],
  ])
    w.write(`${folder}/.agents/skills/${name}/SKILL.md`, skill("d"));
  w.write(".git/HEAD", "");
  expect((await load(w, { cwd: join(w.project, "sub") })).skills.map(({ name }) => name)).toEqual(["near", "root"]);
});

test("context files run from the user's to the nearest, one to a folder", async () => {
  using w = new Workspace();
  w.config("AGENTS.md", "\uFEFFuser\r\nrules\r\n");
  w.write("../CLAUDE.md", "outer");
  w.write("AGENTS.md", "shared");
  w.write("CLAUDE.md", "unused");
  w.write("a/AGENTS.md", "replaced");
  w.write("a/AGENTS.override.md", "override");
  w.write("a/b/agents.md", "lower case");
  w.write("a/b/c/AGENTS.md", "x".repeat(1024 * 1024 + 1));
  const cwd = join(w.project, "a/b/c");
  const { context, problems } = await load(w, { cwd });
  expect(context).toEqual(["user\nrules", "outer", "shared", "override", "lower case"]);
  expect(problems).toEqual([expect.stringMatching(/^warning: .*larger than 1 MiB/)]);
  expect((await load(w, { cwd, noContextFiles: true })).context).toEqual([]);
});

test("the system prompt comes from the flag, else the project, else the user", async () => {
  using w = new Workspace();
  w.config("SYSTEM.md", "user");
  w.config("APPEND_SYSTEM.md", "file");
  w.write(".atomic/SYSTEM.md", "project");
  w.write("mine.md", "from a file\n");
  expect((await load(w, { trusted: false })).systemPrompt).toBe("user");
  expect((await load(w)).systemPrompt).toBe("project");
  const long = "word ".repeat(2_000).trim();
  expect(await load(w, { systemPrompt: "mine.md", appendSystemPrompt: [long, "mine.md"] })).toMatchObject({
    systemPrompt: "from a file",
    appendSystemPrompt: ["file", long, "from a file"],
  });
  expect((await load(w, { systemPrompt: "mien.md" })).problems).toEqual([
    expect.stringMatching(/^error: .*no file mien\.md/),
  ]);
});
