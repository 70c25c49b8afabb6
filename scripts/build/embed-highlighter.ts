import type { BunPlugin } from "bun";
import { LANGUAGES } from "../../src/render/code/languages.ts";
import { highlighterSource } from "../../src/render/html/highlighter-source.ts";

/** Gives the binary the text of highlight.js, which exported pages carry. */
export const embedHighlighter: BunPlugin = {
  name: "embed-highlighter",
  setup(build) {
    build.onLoad({ filter: /[\\/]html[\\/]highlighter-source\.ts$/ }, () => {
      const minifier = new Bun.Transpiler({ loader: "js", minifyWhitespace: true });
      const scripts = ["core", ...LANGUAGES.map((name) => `languages/${name}`)].map((name) => `lib/${name}.js`);
      const files = Object.fromEntries(scripts.map((path) => [path, minifier.transformSync(highlighterSource(path))]));
      files.LICENSE = highlighterSource("LICENSE");
      const contents = `const files = ${JSON.stringify(files)}; export const highlighterSource = (path) => files[path];`;
      return { contents, loader: "js" };
    });
  },
};
