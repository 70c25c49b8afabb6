import { renderPage } from "../../../render/html/page.ts";
import type { SessionManager } from "../session-manager.ts";
import { writeExport } from "./destination.ts";
import { toDocument } from "./to-document.ts";

/** Every branch of the session, as one self-contained page. */
export function renderSessionHtml(session: SessionManager): string {
  return renderPage(toDocument(session));
}

/** Returns the path that it wrote. */
export function exportHtml(session: SessionManager, outputPath?: string): string {
  return writeExport(session, outputPath, "html", renderSessionHtml(session));
}
