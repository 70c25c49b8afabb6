import type { SecretMasker } from "../../../platform/secrets/masker.ts";
import { renderPage } from "../../../render/html/page.ts";
import type { SessionManager } from "../session-manager.ts";
import { writeExport } from "./destination.ts";
import { toDocument } from "./to-document.ts";

/** Every branch of the session, as one self-contained page. */
export function renderSessionHtml(session: SessionManager, secrets: SecretMasker): string {
  return renderPage(toDocument(session, secrets));
}

/** Returns the path that it wrote. */
export function exportHtml(session: SessionManager, secrets: SecretMasker, outputPath?: string): string {
  return writeExport(session, outputPath, "html", renderSessionHtml(session, secrets));
}
