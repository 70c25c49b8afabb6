import type { SecretMasker } from "../../../platform/secrets/masker.ts";
import type { SessionManager } from "../session-manager.ts";
import { writeExport } from "./destination.ts";
import { exportJsonl } from "./jsonl.ts";

/** The path's extension chooses the format, and the default is HTML. Returns the path that was written. */
export async function exportSession(
  { sessionManager: session, secrets }: { sessionManager: SessionManager; secrets: SecretMasker },
  path?: string,
): Promise<string> {
  if (/\.jsonl$/i.test(path ?? "")) return exportJsonl(session, secrets, path);
  if (!/\.md$/i.test(path ?? "")) return (await import("./html.ts")).exportHtml(session, secrets, path);
  return writeExport(session, path, "md", (await import("./markdown.ts")).renderSessionMarkdown(session, secrets));
}
