import { existsSync } from "node:fs";
import { UserError } from "../../platform/errors.ts";
import { exportHtml } from "../../runtime/session/export/html.ts";
import { exportJsonl } from "../../runtime/session/export/jsonl.ts";
import { type Arguments, resolveInputs } from "../arguments.ts";
import { reportDiagnostic } from "../process.ts";
import { storeBeforeTrust } from "../startup/storage.ts";

/** `--export <session> [out]`. It takes no lock, so it works on a session that is in use. */
export async function exportSession(reference: string, { options, words }: Arguments): Promise<number> {
  const [outputPath, extra] = resolveInputs(words, () => undefined).messages;
  if (extra !== undefined) throw new UserError("--export takes a session and at most one output file.");
  const store = await storeBeforeTrust({ ...options, "no-session": true }, process.cwd());
  const path = store.locate(reference);
  if (!existsSync(path)) throw new UserError(`There is no session at ${path}. Check the path.`);

  const session = store.open(path);
  for (const diagnostic of session.diagnostics) reportDiagnostic(diagnostic);
  const written = /\.jsonl$/i.test(outputPath ?? "")
    ? exportJsonl(session, outputPath)
    : await exportHtml(session, outputPath);
  await Bun.stdout.write(`${written}\n`);
  return 0;
}
