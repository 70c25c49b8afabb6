import { parseAddress } from "./address.ts";
import { fileTarget } from "./file-target.ts";
import type { Target, TargetContext } from "./target.ts";

export async function openTarget(written: string, context: TargetContext): Promise<Target> {
  const address = parseAddress(written, context.session.environment.cwd);
  switch (address.kind) {
    case "file":
      return fileTarget(address.path, address.selector, context);
    case "archive":
      return new (await import("../archive/archive-target.ts")).ArchiveTarget(address.path, address.inner, context);
    case "sqlite":
      return (await import("../sqlite/sqlite-target.ts")).sqliteTarget(address.path, address.inner, context);
    case "conflict":
      return (await import("./conflict-target.ts")).conflictTarget(address.reference, context);
    case "resource":
      return (await import("./resource-target.ts")).resourceTarget(address.url, address.selector, context);
  }
}
