import type { Diagnostic } from "../../platform/errors.ts";
import { adviceOnPiFile } from "../../platform/pi-files.ts";
import type { ModelRuntime } from "../../providers/model-runtime.ts";

/** What a user of pi has set up there and would miss here. models.json is among the model runtime's diagnostics. */
export function unimportedPiConfig(agentDir: string, { credentials }: ModelRuntime): Diagnostic[] {
  const advice = [
    credentials.store.piAdvice,
    adviceOnPiFile(agentDir, "keybindings.json"),
    adviceOnPiFile(agentDir, "trust.json"),
  ];
  return advice.flatMap((message) => (message ? { type: "warning", message } : []));
}
