// /browse: a full-screen list of the project's files beside the text of the selected one. Enter mentions the file.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { ExtensionAPI } from "atomic-agent/plugin";
import { Dialog, List, ScrollPane, SearchInput, sanitize, sanitizeLine, useList } from "atomic-agent/ui";
import { Box } from "ink";
import { type ReactNode, useMemo, useState } from "react";

function Browser({ cwd, paths, done }: { cwd: string; paths: string[]; done(path?: string): void }): ReactNode {
  const [query, setQuery] = useState("");
  const found = useMemo(() => paths.filter((path) => path.includes(query)), [paths, query]);
  const list = useList(found, { resetKey: query });
  const { selected } = list;
  const lines = useMemo(() => (selected ? linesOf(join(cwd, selected)) : []), [cwd, selected]);
  const keys = [{ key: "tui.select.confirm", label: "mention", run: () => done(selected) }];
  return (
    <Dialog title="Files" aside={list.position} keys={keys}>
      <SearchInput value={query} onChange={setQuery} />
      <Box flexGrow={1}>
        <Box flexDirection="column" width="35%">
          <List list={list}>{(path) => sanitizeLine(path)}</List>
        </Box>
        <Box flexDirection="column" width="65%">
          <ScrollPane key={selected} rows={lines} indent />
        </Box>
      </Box>
    </Dialog>
  );
}

function linesOf(path: string): string[] {
  try {
    return sanitize(readFileSync(path, "utf8")).split("\n");
  } catch {
    return ["This file cannot be read."];
  }
}

export default function (pi: ExtensionAPI): void {
  pi.registerCommand("browse", {
    description: "Browse the project's files",
    async handler(_args, { ui, cwd }) {
      const { stdout } = await pi.exec("git", ["ls-files", "-z"], { cwd });
      const paths = stdout.split("\0").filter(Boolean);
      const path = await ui.custom<string | undefined>(
        (_tui, _theme, _keybindings, done) => <Browser cwd={cwd} paths={paths} done={done} />,
        { fullscreen: true },
      );
      if (path) ui.pasteToEditor(`@${path} `);
    },
  });
}
