/** The languages that can be highlighted, each with its other names and its file extensions. */
const ALIASES = {
  bash: "sh zsh shell console shellscript",
  c: "h",
  clojure: "clj",
  cmake: "",
  cpp: "cc cxx hpp hh c++",
  csharp: "cs c#",
  css: "",
  dart: "",
  diff: "patch",
  dockerfile: "docker",
  elixir: "ex exs",
  erlang: "erl",
  go: "golang",
  graphql: "gql",
  haskell: "hs",
  ini: "toml cfg conf",
  java: "",
  javascript: "js jsx mjs cjs",
  json: "jsonc jsonl json5",
  kotlin: "kt kts",
  lua: "",
  makefile: "make mk",
  markdown: "md mdx",
  nix: "",
  objectivec: "objc",
  ocaml: "ml",
  perl: "pl",
  php: "",
  powershell: "ps1 pwsh",
  protobuf: "proto",
  python: "py pyi",
  r: "",
  ruby: "rb",
  rust: "rs",
  scala: "",
  scss: "",
  sql: "",
  swift: "",
  typescript: "ts tsx mts cts",
  xml: "html htm svg vue svelte",
  yaml: "yml",
};

export type Language = keyof typeof ALIASES;

export const LANGUAGES = Object.keys(ALIASES) as Language[];

const BY_SPELLING = new Map(
  LANGUAGES.flatMap((language) =>
    [language, ...ALIASES[language].split(" ").filter(Boolean)].map((spelling) => [spelling, language]),
  ),
);

/** Goes by the extension, or else by the whole name: `Makefile`, or that of a language itself. */
export function languageOfPath(path: string): Language | undefined {
  return BY_SPELLING.get(
    path
      .split(/[\\/.]/)
      .at(-1)
      ?.toLowerCase() ?? "",
  );
}
