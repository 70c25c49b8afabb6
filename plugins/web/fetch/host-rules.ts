import { type ExtensionAPI, UserError } from "atomic-agent/plugin";

/** Holds to the user's rules an address that no tool call named: where a page redirects, or what a search found. */
export async function checkHost(pi: ExtensionAPI, url: URL): Promise<void> {
  const query: { host: string; denial?: Promise<string | undefined> } = { host: url.hostname };
  pi.events.emit("permissions:query", query);
  const denial = await query.denial;
  if (denial) throw new UserError(`This leads to ${url.href}, which was not fetched. ${denial}`);
}
