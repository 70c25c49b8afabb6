import { existsSync } from "node:fs";
import { UserError } from "../../platform/errors.ts";
import { getAgentDir } from "../../platform/paths.ts";
import { SecretMasker } from "../../platform/secrets/masker.ts";
import { ModelRuntime } from "../../providers/model-runtime.ts";
import { exportSession } from "../../runtime/session/export/export-session.ts";
import { type Arguments, resolveInputs } from "../arguments.ts";
import { reportDiagnostic } from "../process.ts";
import { storeBeforeTrust } from "../startup/stored-session.ts";
import { stdout } from "../stdout.ts";

/** `--export <session> [out]`. It takes no lock, so it works on a session that is in use. */
export async function runExport(reference: string, { options, words }: Arguments): Promise<void> {
  const [outputPath, extra] = resolveInputs(words).messages;
  if (extra !== undefined) throw new UserError("--export takes a session and at most one output file.");
  const store = storeBeforeTrust({ ...options, "no-session": true }, process.cwd());
  const path = store.locate(reference);
  if (!existsSync(path)) throw new UserError(`There is no session at ${path}. Check the path.`);

  const session = store.open(path);
  for (const diagnostic of session.diagnostics) reportDiagnostic(diagnostic);
  const models = await ModelRuntime.create();
  const secrets = new SecretMasker({ cwd: session.getCwd(), agentDir: getAgentDir(), held: () => models.secrets() });
  stdout.print(await exportSession({ sessionManager: session, secrets }, outputPath));
}
