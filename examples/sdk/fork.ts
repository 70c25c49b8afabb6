// Tries a second approach in a fork, leaving the first in its own session file.

import { createAgentSession, createAgentSessionRuntime, getAgentDir, SessionManager } from "atomic-agent";

const cwd = process.cwd();
const runtime = await createAgentSessionRuntime(createAgentSession, {
  cwd,
  agentDir: getAgentDir(),
  sessionManager: SessionManager.create(cwd),
});

await runtime.session.prompt("Read the README.");
const briefed = runtime.session.sessionManager.getLeafId() ?? "";

await runtime.session.prompt("Explain it to a newcomer.");
console.log(runtime.session.getLastAssistantText());

await runtime.fork(briefed, { position: "at" });
await runtime.session.prompt("Explain it to an expert.");
console.log(runtime.session.getLastAssistantText());

await runtime.dispose();
