// The project and the scripted conversation in the pictures.

import { git } from "../../test/rewind/support.ts";
import type { Step } from "../../test/support/scripted-model.ts";
import { call, type Workspace } from "../../test/support/workspace.ts";

export const PROMPT = "The backoff test fails after ten attempts. Find out why and fix it.";
export const LAST_WORDS = "for the cap";

const SOURCE = `const BASE_MS = 250;
const MAX_MS = 30_000;

export function backoff(attempt: number): number {
  return BASE_MS * 2 ** attempt;
}
`;

const RETRY = `import { backoff } from "./backoff.ts";

/** Runs a request until it succeeds. */
export async function retry<T>(run: () => Promise<T>) {
  for (let attempt = 0; ; attempt++) {
    try {
      return await run();
    } catch (error) {
      if (attempt === 5) throw error;
      console.log("retrying", attempt);
      await Bun.sleep(backoff(attempt));
    }
  }
}
`;

const TEST = `#!/bin/sh
echo "✓ doubles with each attempt"
if grep -q Math.min src/backoff.ts; then echo "✓ never waits over 30 s"; exit; fi
echo "✗ never waits over 30 s: expected 30000, got 256000"
exit 1
`;

const ANSWER = `The delay **doubled without a limit**: \`MAX_MS\` was never applied. It now levels off:

| Attempt | Before | After |
|-|-:|-:|
| 6 | 16 s | 16 s |
| 10 | 256 s | 30 s |

To keep clients from retrying in step, you could add jitter as well:

\`\`\`ts
const delay = backoff(attempt) * (0.5 + Math.random() / 2); // 50-100%
\`\`\`

Both tests pass, including the one ${LAST_WORDS}.`;

/** More changes, for the review screen. */
export function addWork(workspace: Workspace): void {
  const retry = RETRY.replace("attempt === 5", "attempt === MAX_TRIES")
    .replace(/ +console.*\n/, "")
    .replace("backoff(attempt)", "jitter(backoff(attempt))")
    .replace("\n\n", '\nimport { jitter } from "./spread.ts";\n\nconst MAX_TRIES = 10;\n\n');
  workspace.write("src/retry.ts", retry);
  workspace.write("src/spread.ts", "export const jitter = (ms: number) => ms * (0.5 + Math.random() / 2);\n");
}

export function setScene(workspace: Workspace): void {
  workspace.write("src/backoff.ts", SOURCE);
  workspace.write("test.sh", TEST);
  workspace.write("AGENTS.md", "Run the tests with `sh test.sh`.\n");
  workspace.write("src/retry.ts", RETRY);
  git(workspace.project, "init", "--quiet", "--initial-branch", "main");
  git(workspace.project, "add", ".");
  git(workspace.project, "commit", "--quiet", "--message", "Retry requests");
  const edits = [{ oldText: "BASE_MS * 2 ** attempt", newText: "Math.min(BASE_MS * 2 ** attempt, MAX_MS)" }];
  const script: Step[] = [
    call("bash", { command: "sh test.sh" }),
    call("read", { path: "src/backoff.ts" }),
    call("edit", { path: "src/backoff.ts", edits }),
    call("bash", { command: "sh test.sh" }),
    { text: ANSWER },
  ];
  workspace.model.play(script);
}
