// The licences of everything in a binary that is not ours, found from what the bundler really took in.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { ROOT } from "../build/root.ts";

const PACKAGE_FOLDER = /.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i;
const RULE = "=".repeat(80);

const manifestSchema = z.object({
  name: z.string(),
  version: z.string(),
  license: z.string(),
  author: z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)]).optional(),
  repository: z.union([z.string(), z.object({ url: z.string() }).transform(({ url }) => url)]).optional(),
});

interface Notice {
  title: string;
  text: string;
}

export function thirdPartyNotices({ inputs }: Bun.BuildMetafile): string {
  const folders = new Set(Object.keys(inputs).flatMap((input) => PACKAGE_FOLDER.exec(input)?.[0] ?? []));
  const packages = [...folders].map(packageNotice).sort((a, b) => a.title.localeCompare(b.title));
  // Many packages share one text, such as the Apache licence.
  const byText = Map.groupBy([...embeddedNotices(), ...packages], ({ text }) => text.trim());
  return [...byText]
    .map(([text, notices]) => `${RULE}\n${notices.map(({ title }) => title).join("\n")}\n${RULE}\n\n${text}\n`)
    .join("\n");
}

function packageNotice(folder: string): Notice {
  const manifest = manifestSchema.parse(JSON.parse(read(folder, "package.json")));
  const { name, version, license, author = `the authors of ${name}`, repository = "its npm page" } = manifest;
  const files = readdirSync(folder).filter((file) => LICENCE_FILE.test(file));
  const text = files.map((file) => read(folder, file)).join("\n");
  return {
    title: `${name} ${version} (${license})`,
    text: text || `By ${author}, under the ${license} licence. The package holds no licence file; see ${repository}.`,
  };
}

/** What is in the binary without being a module. */
function embeddedNotices(): Notice[] {
  return [
    { title: `Bun ${Bun.version}`, text: read(ROOT, "node_modules/bun-types/docs/project/license.mdx") },
    { title: "The model catalogue, from models.dev", text: read(ROOT, "src/providers/catalog/snapshot.LICENSE") },
    { title: "Adobe's CMap tables, from PDF.js", text: read(ROOT, "src/tools/documents/cmaps.LICENSE") },
    {
      title: "ripgrep (Unlicense or MIT), with PCRE2 (BSD-3-Clause)",
      text: "ripgrep is by Andrew Gallant: https://github.com/BurntSushi/ripgrep\nPCRE2 is by Philip Hazel and Zoltan Herczeg: https://github.com/PCRE2Project/pcre2",
    },
    {
      title: "Token formats, after secretlint (MIT)",
      text: "Copyright (c) 2020 azu: https://github.com/secretlint/secretlint",
    },
    {
      title: "The Catppuccin and gruvbox palettes (MIT)",
      text: "https://github.com/catppuccin/palette\nhttps://github.com/morhetz/gruvbox",
    },
  ];
}

function read(folder: string, file: string): string {
  return readFileSync(join(folder, file), "utf8");
}
