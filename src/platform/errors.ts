/** A failure that the user (or the model) can put right. Its message names the cause and the remedy, and is shown without a stack. */
export class UserError extends Error {
  override readonly name: string = "UserError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as "ENOENT". */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

export function isMissingFile(error: unknown): boolean {
  const code = errorCode(error);
  return code === "ENOENT" || code === "ENOTDIR";
}

/** What `work` gives, or `fallback` if it throws. For a question to which failure is an answer. */
export function tryOr<Result, Fallback = undefined>(work: () => Result, fallback?: Fallback): Result | Fallback {
  try {
    return work();
  } catch {
    return fallback as Fallback;
  }
}

/** Something that was skipped or repaired while the work went on. */
export interface Diagnostic {
  type: "warning" | "error";
  message: string;
  path?: string;
}

export function describeDiagnostic({ path, message }: Diagnostic): string {
  return path === undefined || message.includes(path) ? message : `${path}: ${message}`;
}
