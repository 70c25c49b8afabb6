import type { ModelRuntime } from "../../providers/model-runtime.ts";
import type { ExtensionHost } from "../../runtime/extensions/host.ts";
import type { Options } from "../options.ts";
import { reportDiagnostic } from "../process.ts";
import { servicesWithoutSession } from "./session-options.ts";

/** For a command that lists what there is. It says what failed to load, since that would be missing from the list. */
export async function loadForListing(options: Options): Promise<{ modelRuntime: ModelRuntime; host: ExtensionHost }> {
  const { modelRuntime, takeHost } = await servicesWithoutSession(options);
  const host = await takeHost();
  for (const diagnostic of host.diagnostics) reportDiagnostic(diagnostic);
  return { modelRuntime, host };
}
