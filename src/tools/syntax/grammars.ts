import { extname } from "node:path";

const EXTENSIONS = {
  typescript: "ts mts cts",
  tsx: "tsx",
  javascript: "js mjs cjs jsx",
  python: "py pyi pyw",
  rust: "rs",
  go: "go",
  ruby: "rb rake gemspec",
  css: "css",
  bash: "sh bash",
  cpp: "c h cc cpp cxx hh hpp hxx",
  java: "java",
};

export type Grammar = keyof typeof EXTENSIONS;

/** Whether the file's extension is in a list that is separated by spaces. */
export function hasExtension(path: string, extensions: string): boolean {
  return extensions.split(" ").includes(extname(path).slice(1).toLowerCase());
}

export function grammarOf(path: string): Grammar | undefined {
  return (Object.keys(EXTENSIONS) as Grammar[]).find((grammar) => hasExtension(path, EXTENSIONS[grammar]));
}
