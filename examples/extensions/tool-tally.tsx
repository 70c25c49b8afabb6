// An Ink widget above the editor that counts the tool calls of this session.

import { Emitter, type ExtensionAPI } from "atomic-agent/plugin";
import { Box, Text } from "ink";
import { type ReactNode, useEffect, useState } from "react";

function Tally({ calls }: { calls: Emitter<string> }): ReactNode {
  const [counts, setCounts] = useState<Record<string, number>>({});
  useEffect(() => calls.subscribe((tool) => setCounts((old) => ({ ...old, [tool]: (old[tool] ?? 0) + 1 }))), [calls]);
  return (
    <Box gap={2}>
      <Text dimColor>tool calls:</Text>
      {Object.entries(counts).map(([tool, count]) => (
        <Text key={tool}>
          {tool} <Text bold>{count}</Text>
        </Text>
      ))}
    </Box>
  );
}

export default function toolTally(pi: ExtensionAPI): void {
  const calls = new Emitter<string>();
  pi.on("session_start", (_event, ctx) => ctx.ui.setWidget("tally", <Tally calls={calls} />));
  pi.on("tool_execution_end", ({ toolName }) => calls.emit(toolName));
}
