// highlight.js is required, not imported: rows are drawn synchronously, and a grammar is run only once it is used.

/** What we use of highlight.js. Its own types bring in the DOM's, which clash with Bun's. */
interface Highlighter {
  getLanguage(name: string): unknown;
  registerLanguage(name: string, grammar: unknown): void;
  highlight(code: string, options: { language: string; ignoreIllegals: boolean }): { value: string };
}

/** The languages that can be highlighted. `aliases` are a language's other names and its file extensions. */
const GRAMMARS: Record<string, { load(): unknown; aliases?: string }> = {
  bash: { load: () => require("highlight.js/lib/languages/bash"), aliases: "sh zsh shell console shellscript" },
  c: { load: () => require("highlight.js/lib/languages/c"), aliases: "h" },
  clojure: { load: () => require("highlight.js/lib/languages/clojure"), aliases: "clj" },
  cmake: { load: () => require("highlight.js/lib/languages/cmake") },
  cpp: { load: () => require("highlight.js/lib/languages/cpp"), aliases: "cc cxx hpp hh c++" },
  csharp: { load: () => require("highlight.js/lib/languages/csharp"), aliases: "cs c#" },
  css: { load: () => require("highlight.js/lib/languages/css") },
  dart: { load: () => require("highlight.js/lib/languages/dart") },
  diff: { load: () => require("highlight.js/lib/languages/diff"), aliases: "patch" },
  dockerfile: { load: () => require("highlight.js/lib/languages/dockerfile"), aliases: "docker" },
  elixir: { load: () => require("highlight.js/lib/languages/elixir"), aliases: "ex exs" },
  erlang: { load: () => require("highlight.js/lib/languages/erlang"), aliases: "erl" },
  go: { load: () => require("highlight.js/lib/languages/go"), aliases: "golang" },
  graphql: { load: () => require("highlight.js/lib/languages/graphql"), aliases: "gql" },
  haskell: { load: () => require("highlight.js/lib/languages/haskell"), aliases: "hs" },
  ini: { load: () => require("highlight.js/lib/languages/ini"), aliases: "toml cfg conf" },
  java: { load: () => require("highlight.js/lib/languages/java") },
  javascript: { load: () => require("highlight.js/lib/languages/javascript"), aliases: "js jsx mjs cjs" },
  json: { load: () => require("highlight.js/lib/languages/json"), aliases: "jsonc jsonl json5" },
  kotlin: { load: () => require("highlight.js/lib/languages/kotlin"), aliases: "kt kts" },
  lua: { load: () => require("highlight.js/lib/languages/lua") },
  makefile: { load: () => require("highlight.js/lib/languages/makefile"), aliases: "make mk" },
  markdown: { load: () => require("highlight.js/lib/languages/markdown"), aliases: "md mdx" },
  nix: { load: () => require("highlight.js/lib/languages/nix") },
  objectivec: { load: () => require("highlight.js/lib/languages/objectivec"), aliases: "objc" },
  ocaml: { load: () => require("highlight.js/lib/languages/ocaml"), aliases: "ml" },
  perl: { load: () => require("highlight.js/lib/languages/perl"), aliases: "pl" },
  php: { load: () => require("highlight.js/lib/languages/php") },
  powershell: { load: () => require("highlight.js/lib/languages/powershell"), aliases: "ps1 pwsh" },
  protobuf: { load: () => require("highlight.js/lib/languages/protobuf"), aliases: "proto" },
  python: { load: () => require("highlight.js/lib/languages/python"), aliases: "py pyi" },
  r: { load: () => require("highlight.js/lib/languages/r") },
  ruby: { load: () => require("highlight.js/lib/languages/ruby"), aliases: "rb" },
  rust: { load: () => require("highlight.js/lib/languages/rust"), aliases: "rs" },
  scala: { load: () => require("highlight.js/lib/languages/scala") },
  scss: { load: () => require("highlight.js/lib/languages/scss") },
  sql: { load: () => require("highlight.js/lib/languages/sql") },
  swift: { load: () => require("highlight.js/lib/languages/swift") },
  typescript: { load: () => require("highlight.js/lib/languages/typescript"), aliases: "ts tsx mts cts" },
  xml: { load: () => require("highlight.js/lib/languages/xml"), aliases: "html htm svg vue svelte" },
  yaml: { load: () => require("highlight.js/lib/languages/yaml"), aliases: "yml" },
};

export const LANGUAGES = Object.keys(GRAMMARS);

const BY_SPELLING = new Map(
  LANGUAGES.flatMap((name) => [name, ...(GRAMMARS[name]?.aliases?.split(" ") ?? [])].map((alias) => [alias, name])),
);

/** Goes by the extension, or else by the whole name: `Makefile`, or that of a language itself. */
export function languageOfPath(path: string): string | undefined {
  return BY_SPELLING.get(path) ?? BY_SPELLING.get(path.replace(/^.*[\\/.]/, "").toLowerCase());
}

/** Code as HTML, in one of `LANGUAGES`. */
export function markUp(code: string, language: string): string {
  const hljs: Highlighter = require("highlight.js/lib/core");
  if (!hljs.getLanguage(language)) hljs.registerLanguage(language, GRAMMARS[language]?.load());
  return hljs.highlight(code, { language, ignoreIllegals: true }).value;
}
