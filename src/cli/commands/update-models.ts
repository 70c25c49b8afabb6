import { isOffline } from "../../platform/environment.ts";
import { UserError } from "../../platform/errors.ts";
import { ModelRuntime } from "../../providers/model-runtime.ts";

/** `update --models`. */
export async function updateModels(): Promise<number> {
  if (isOffline())
    throw new UserError("The model lists cannot be updated offline. Drop --offline, or unset ATOMIC_OFFLINE.");
  const runtime = await ModelRuntime.create();
  const [{ updated, errors }, servers] = await Promise.all([
    runtime.refresh({ force: true }),
    runtime.localServers.discover(),
  ]);
  for (const { name, baseUrl, models } of servers)
    process.stdout.write(`${name} at ${baseUrl}: ${models.length} listed.\n`);
  for (const error of errors) process.stderr.write(`${error}\n`);
  if (errors.length > 0) return 1;
  process.stdout.write(updated ? "The model lists were updated.\n" : "The model lists are up to date.\n");
  return 0;
}
