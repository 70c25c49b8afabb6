import { type Diagnostic, describeDiagnostic, messageOf } from "../../platform/errors.ts";
import type { Finding } from "../../runtime/extensions/api/events/session.ts";

export type { Finding };

/** The findings under each heading. */
export type Topic = [title: string, findings: Finding[]];

export const good = (text: string): Finding => ({ status: "good", text });
export const absent = (text: string): Finding => ({ status: "absent", text });
export const warning = (text: string): Finding => ({ status: "warning", text });
export const broken = (text: string): Finding => ({ status: "error", text });

export function findingOf(diagnostic: Diagnostic): Finding {
  return { status: diagnostic.type, text: describeDiagnostic(diagnostic) };
}

/** One broken thing must not hide the rest, so what a check throws is its finding. */
export async function attempt(check: () => Finding[] | Promise<Finding[]>): Promise<Finding[]> {
  try {
    return await check();
  } catch (error) {
    return [broken(messageOf(error))];
  }
}
