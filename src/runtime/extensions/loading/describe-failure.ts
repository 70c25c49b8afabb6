import { messageOf } from "../../../platform/errors.ts";

/** Why a user's file failed to load, with the line where that is known. */
export function describeLoadFailure(error: unknown, entry: string): string {
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : error;
  if (cause instanceof ResolveMessage) {
    const remedy = /^[./]/.test(cause.specifier) ? "Correct the path." : "Install it beside the extension.";
    return `Cannot find "${cause.specifier}", imported by ${cause.referrer}. ${remedy}`;
  }
  if (cause instanceof BuildMessage) {
    const { position } = cause;
    return position ? `${cause.message} (${position.file}:${position.line}:${position.column})` : cause.message;
  }
  const line = cause instanceof Error ? cause.stack?.split(`${entry}:`)[1]?.match(/^\d+/)?.[0] : undefined;
  return line ? `${messageOf(cause)} (line ${line})` : messageOf(cause);
}
