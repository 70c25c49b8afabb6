// Asks one question about the current folder, and prints the answer as it streams.

import { createAgentSession, SessionManager } from "atomic-agent";

const { session } = await createAgentSession({
  sessionManager: SessionManager.inMemory(),
  tools: ["read", "find", "search"],
});

session.subscribe((event) => {
  if (event.type === "message_update" && event.assistantMessageEvent.type === "text_delta") {
    process.stdout.write(event.assistantMessageEvent.delta);
  }
});

await session.prompt(process.argv[2] ?? "What does this project do?");
await session.dispose();
