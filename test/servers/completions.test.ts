// Presses Tab in real shells. Needs bash, zsh and fish on PATH.

import { describe, expect, test } from "bun:test";
import { OPTIONS } from "../../src/cli/options.ts";
import { TestTerminal } from "../support/terminal.ts";
import { Workspace } from "../support/workspace.ts";

/** Each shell's start-up file, in which `atomic` then becomes a function that prints its arguments. */
const SHELLS = {
  bash: { command: ["bash", "--noprofile", "-i"], file: ".bashrc", before: "PS1='ready> '" },
  zsh: { command: ["zsh", "-d", "-i"], file: ".zshrc", before: "PS1='ready> '; autoload compinit; compinit -u -D" },
  fish: {
    command: ["fish", "-i"],
    file: ".config/fish/config.fish",
    // With this folder there, fish does not start a background job that reads every manual page.
    before: "mkdir -p ~/.local/share/fish/generated_completions; function fish_prompt; echo 'ready> '; end",
  },
};

const CASES = [
  ["--no-builtin", "[--no-builtin-tools]"],
  ["-nb", "[-nbt]"],
  ["-p --thinking xh", "[-p][--thinking][xhigh]"],
  ["--mode=js", "[--mode=json]"],
  ["-e guar", "[-e][guard.ts]"],
  ["--session-dir gu", "[--session-dir][guides"],
  ["--name guar", "[--name][guar]"],
  ["doct", "[doctor]"],
  ["-p doct", "[-p][doct]"],
  ["mcp logo", "[mcp][logout]"],
  ["mcp --no-builtin", "[mcp][--no-builtin]"],
  ["doctor --he", "[doctor][--help]"],
  ["-p @guar", "[-p][@guard.ts]"],
  ["@guides/two", "[@guides/two words.md]"],
];

async function openShell(w, name, loading) {
  const { command, file, before } = SHELLS[name];
  const printer = `printf '[%s]' ${name === "fish" ? "$argv" : '"$@"'}; echo`;
  const atomic = name === "fish" ? `function atomic; ${printer}; end` : `atomic() { ${printer}; }`;
  w.write("guard.ts", "");
  w.write("guides/two words.md", "");
  w.write(`${w.home}/functions/_atomic`, (await w.run(["completions", name])).stdout);
  w.write(`${w.home}/${file}`, [atomic, loading(before), ""].join("\n"));
  const terminal = new TestTerminal(w, [], { command, columns: 200, rows: 100 });
  await terminal.shows("ready>");
  return terminal;
}

/** The arguments that the command gets after Tab and Enter. */
function completed(terminal, typed) {
  const answers = () => [...terminal.screen().matchAll(/^(\[.*\])\nready>/gm)];
  const before = answers().length;
  terminal.type(`atomic ${typed}\t\n`);
  return terminal.until(`the answer to "${typed}"`, () => answers()[before]?.[1]);
}

describe.each(Object.keys(SHELLS))("%s", (name) => {
  const sourced = (before) => `${before}\nsource ~/functions/_atomic`;

  test("Tab completes options, their values, subcommands and attachments", async () => {
    using w = new Workspace();
    const terminal = await openShell(w, name, sourced);
    for (const [typed, expected] of CASES) expect(await completed(terminal, typed)).toStartWith(expected);
  });

  test("every option is offered", async () => {
    using w = new Workspace();
    const terminal = await openShell(w, name, sourced);
    terminal.type(name === "bash" ? "atomic --\t\t" : name === "zsh" ? "atomic --\t" : "complete -C 'atomic --'\n");
    for (const option of Object.keys(OPTIONS)) await terminal.shows(new RegExp(`--${option}\\s`));
  });
});

test("zsh also finds the script in its fpath", async () => {
  using w = new Workspace();
  const terminal = await openShell(w, "zsh", (before) => `fpath+=~/functions\n${before}`);
  expect(await completed(terminal, "--thinking xh")).toBe("[--thinking][xhigh]");
});
