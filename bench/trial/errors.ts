import { $ } from "bun";

/** An error's message, with what a failed command printed. */
export function describeError(error: unknown): string {
  if (error instanceof $.ShellError) return `${error.message}\n${error.stderr}`;
  return error instanceof Error ? error.message : String(error);
}
