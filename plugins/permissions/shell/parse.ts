// Finds every command that a shell script would run. It errs towards "unknown", which no rule allows.

import { homedir } from "node:os";
import { basename } from "node:path";
import { loadSyntaxParser } from "atomic-agent/internal";
import type { Node } from "web-tree-sitter";
import { UNKNOWN } from "../rules.ts";

export interface Script {
  /** Each command's words, with no quotes, and no wrapper such as `timeout 5` or `sh -c`. */
  commands: string[][];
  /** What else may be run: the wrappers, and whatever could be the command of `sudo`, `xargs` and the like. */
  possible: string[][];
  redirects: { kind: "read" | "edit"; path: string }[];
  /** False if it may do more than `commands` and `redirects` say. */
  isClear: boolean;
}

const oneOf = (words: string): RegExp => new RegExp(`^(${words.trim().split(/\s+/).join("|")})$`);

/** Syntax that runs nothing of its own. Arithmetic, `[[` and `${x@P}` can, so they are not here. */
const PLAIN_SYNTAX = oneOf(`program list pipeline subshell compound_statement negated_command comment command
  command_name (redirected|if|while|for)_statement (elif|else)_clause do_group file_(redirect|descriptor)
  here(doc|string)_\\w+ word number (raw_)?string string_content concatenation (command|process)_substitution
  simple_expansion (special_)?variable_name variable_assignments?`);
/** Others, such as PATH, LD_PRELOAD and GIT_PAGER, change what a command runs. */
export const HARMLESS_VARIABLE = oneOf("CI NODE_ENV DEBUG LANG LC_ALL TZ NO_COLOR FORCE_COLOR (?!path$)[a-z][a-z0-9]*");
const RUNS_ITS_ARGUMENTS = oneOf(`env sudo doas xargs timeout time nice ionice nohup stdbuf setsid command exec builtin
  coproc noglob watch flock chroot busybox strace parallel npx bunx`);
const SHELL = oneOf("(ba|da|z|k|a|fi)?sh su");
/** How many words of a wrapper are tried as its command, and how many scripts may be inside a script. */
const MOST_TRIED = 50;

export async function parseScript(source: string): Promise<Script> {
  const withSyntaxTree = await loadSyntaxParser();
  const reader = new ScriptReader(source);
  for (const [index, text] of reader.sources.entries()) {
    // The grammar and bash disagree about these.
    const isOdd = /[\r\0]|[^\s\\]\\\n\S/.test(text) || index > MOST_TRIED;
    const isRead = index <= MOST_TRIED && (await withSyntaxTree("bash", text.split("\n"), (root) => reader.read(root)));
    if (isOdd || !isRead) reader.addUnknown();
  }
  return reader.script;
}

class ScriptReader {
  readonly script: Script = { commands: [], possible: [], redirects: [], isClear: true };
  /** It grows as `sh -c` and `eval` are found. */
  readonly sources: string[];

  constructor(source: string) {
    this.sources = [source];
  }

  addUnknown(): void {
    this.script.possible.push([UNKNOWN]);
    this.script.isClear = false;
  }

  read(root: Node): boolean {
    for (const waiting = [root]; waiting.length > 0; ) {
      const node = waiting.pop() ?? root;
      waiting.push(...node.namedChildren.toReversed());
      if (!isPlain(node)) this.script.isClear = false;
      if (hidesCommand(node)) this.addUnknown();
      if (node.type === "file_redirect") this.addRedirect(node);
      if (node.type !== "command") continue;
      this.addCommand([...node.childrenForFieldName("name"), ...node.childrenForFieldName("argument")].map(wordOf));
    }
    return !root.hasError;
  }

  private addRedirect(node: Node): void {
    const target = node.childForFieldName("destination");
    if (!target || target.type === "process_substitution") return;
    const path = wordOf(target);
    if (/^\/dev\/(null|stdout|stderr)$/.test(path) || /^\d*[<>]&\s*(\d+|-)$/.test(node.text)) return;
    if (path.includes(UNKNOWN) || path.startsWith("/dev/")) this.script.isClear = false;
    this.script.redirects.push({ kind: /^\d*<(?!>)/.test(node.text) ? "read" : "edit", path });
  }

  private addCommand(words: string[]): void {
    const inner = words.slice(wrapperLength(words));
    if (inner.length > 0 && inner.length < words.length && this.script.possible.length < MOST_TRIED) {
      this.script.possible.push(words);
      this.addCommand(inner);
    } else if (this.addInnerScript(words)) {
      this.script.possible.push(words);
    } else {
      this.script.commands.push(words);
      if (words[0]?.includes(UNKNOWN)) this.addUnknown();
      if (runsItsArguments(words)) this.addEveryTail(words);
    }
  }

  /** Which word starts the command depends on each wrapper's own options, so every word is tried. */
  private addEveryTail(words: string[]): void {
    this.script.isClear = false;
    const starts = [...words.keys()].filter((at) => at > 0 && !/^-|^\w+=/.test(words[at] ?? ""));
    if (starts.length > MOST_TRIED || words.some((word) => /^(-S|--split-string)/.test(word))) this.addUnknown();
    const added = words.some((word) => /(^|\/)(xargs|parallel)$/.test(word)) ? [UNKNOWN] : [];
    for (const tail of starts.slice(0, MOST_TRIED).map((at) => words.slice(at))) {
      this.script.possible.push([...tail, ...added]);
      this.addInnerScript(tail);
    }
  }

  /** True if the command does nothing but run a script, which will be read. */
  private addInnerScript([program = "", ...args]: string[]): boolean {
    const isShell = SHELL.test(basename(program));
    const flag = args.findIndex((arg) => /^-[a-z]*c[a-z]*$/.test(arg));
    const operands = args.slice(flag + 1).filter((arg) => !arg.startsWith("-"));
    if (isShell && flag < 0) {
      const readsInput = operands.length === 0 || args.includes("-s") || /^(\/dev\/|\0)/.test(operands[0] ?? "");
      if (readsInput && !args.includes("--version")) this.addUnknown();
    } else if (isShell || program === "trap") this.sources.push(...operands);
    else if (program === "eval") this.sources.push(args.join(" "));
    return /^(ba)?sh$/.test(program) && flag === 0 && args.length === 2;
  }
}

/** How many words belong to a wrapper that changes nothing about what its command does. */
function wrapperLength([program = "", first = "", ...rest]: string[]): number {
  if (first.startsWith("-")) return 0;
  if (program === "timeout") return /^[\d.]+[smh]?$/.test(first) && !rest[0]?.startsWith("-") ? 2 : 0;
  if (program !== "env") return /^(time|nice|nohup|command|exec)$/.test(program) ? 1 : 0;
  const length = [first, ...rest].findIndex((word) => !HARMLESS_VARIABLE.test(/^(\w+)=/.exec(word)?.[1] ?? ""));
  return /^-|=/.test([first, ...rest][length] ?? "-") ? 0 : length + 1;
}

function runsItsArguments([program = "", ...args]: string[]): boolean {
  if (basename(program) === "find") return args.some((arg) => /^-(exec|ok)(dir)?$/.test(arg));
  return RUNS_ITS_ARGUMENTS.test(basename(program)) && !(program === "command" && /^-v$/i.test(args[0] ?? ""));
}

function isPlain({ type, text, parent }: Node): boolean {
  if (type === "expansion") return /^\$\{\w+\}$/.test(text);
  if (type === "variable_name" && !parent?.type.endsWith("expansion")) return HARMLESS_VARIABLE.test(text);
  return PLAIN_SYNTAX.test(type) && !text.startsWith("((");
}

/** The places where the grammar takes a command, or some of its words, for something else. */
function hidesCommand(node: Node): boolean {
  const { type, text } = node;
  if (type === "file_redirect") return node.childrenForFieldName("destination").length > 1;
  if (type === "command_substitution") return text.startsWith("`") && text.includes("\\");
  if (type === "heredoc_redirect") {
    const isQuoted = /^\d*<<-?\s*['"\\]/.test(text);
    const opened = isQuoted ? 0 : text.replace(/\\./gs, "").split(/`|\$\((?!\()/).length - 1;
    return (
      node.childForFieldName("argument") !== null || opened > node.descendantsOfType("command_substitution").length
    );
  }
  return (type === "word" || type === "regex") && /`|[$<>]\(/.test(text.replace(/\\./gs, ""));
}

/** A word as its command receives it. A variable is `UNKNOWN` and `$`, and a wildcard has `UNKNOWN` before it. */
function wordOf(node: Node): string {
  const { type, text } = node;
  if (type === "raw_string") return text.slice(1, -1);
  if (type === "string_content") return text.replace(/\\([$`"\\])/g, "$1");
  if (type === "word" || type === "number") {
    return text.replace(/\\(.)|[*?[{]/gs, (sign, escaped?: string) => escaped ?? UNKNOWN + sign);
  }
  if (/^(command_name|string|concatenation)$/.test(type)) {
    return node.children.flatMap((child) => (child.text === '"' ? [] : wordOf(child))).join("");
  }
  if (text === "$HOME" || text === `$\{HOME}`) return homedir();
  return text === "$" && node.parent?.type === "string" ? text : `${UNKNOWN}$`;
}
