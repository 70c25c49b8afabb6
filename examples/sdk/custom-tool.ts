// Gives the agent a tool of the program's own, and no others.

import { createAgentSession, defineTool, SessionManager, textResult } from "atomic-agent";
import * as z from "zod";

const stock = new Map([["bolt", 120]]);

const countStock = defineTool({
  name: "count_stock",
  description: "How many of a part are in stock",
  parameters: z.object({ part: z.string() }),
  execute: (_id, { part }) => textResult(String(stock.get(part) ?? 0)),
});

const { session } = await createAgentSession({
  sessionManager: SessionManager.inMemory(),
  customTools: [countStock],
  tools: [countStock.name],
});

await session.prompt("How many bolts do we have?");
console.log(session.getLastAssistantText());
await session.dispose();
