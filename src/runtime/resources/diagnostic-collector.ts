import { type Diagnostic, messageOf } from "../../platform/errors.ts";

/** Collects what goes wrong with single resources, so that one bad file costs only itself. */
export class DiagnosticCollector {
  constructor(readonly diagnostics: Diagnostic[] = []) {}

  add(type: Diagnostic["type"], path: string, message: string): void {
    this.diagnostics.push({ type, path, message });
  }

  /** What `read` gives, or undefined and a diagnostic if it throws. */
  attempt<Value>(path: string, read: () => Value, type: Diagnostic["type"] = "warning"): Value | undefined {
    try {
      return read();
    } catch (error) {
      this.add(type, path, messageOf(error));
      return undefined;
    }
  }
}
