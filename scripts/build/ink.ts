import { join } from "node:path";
import type { BunPlugin } from "bun";

/** Modules that Ink imports, by path, and the source that stands in for each in the binary. */
const STAND_INS: [path: RegExp, source: string][] = [
  // React's developer tools are not installed, and would not bundle.
  [/[\\/]ink[\\/]build[\\/]devtools\.js$/, ""],
  [
    /[\\/]ink[\\/]build[\\/]output\.js$/,
    `export { default } from ${JSON.stringify(join(import.meta.dir, "ink-output.ts"))};`,
  ],
  // Bun's own are tens of times faster, and measure a row exactly as the screen does.
  [/[\\/]node_modules[\\/]string-width[\\/]index\.js$/, "export default Bun.stringWidth;"],
  [
    /[\\/]node_modules[\\/]wrap-ansi[\\/]index\.js$/,
    `export default (text, columns, options) => {
      const spaced = text.replaceAll("\\t", "    ");
      return Number.isFinite(columns) ? Bun.wrapAnsi(spaced, columns, options) : spaced;
    };`,
  ],
];

export const inkPlugin: BunPlugin = {
  name: "ink-stand-ins",
  setup(build) {
    for (const [filter, contents] of STAND_INS) build.onLoad({ filter }, () => ({ contents, loader: "js" }));
  },
};
