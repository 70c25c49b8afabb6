import { UserError } from "../../platform/errors.ts";
import { type AuthType, LoginCancelled, type LoginOption } from "../../providers/login.ts";
import type { App } from "../app/app.ts";
import { confirm, pick } from "../dialogs/choice.tsx";
import { LoginDialog } from "../dialogs/login-dialog.tsx";
import { showDialog } from "../dialogs/open-dialog.ts";
import { adoptModel } from "./models.ts";
import { copyToClipboard } from "./sharing.ts";

/** Undefined if the user backed out. */
type Chosen = LoginOption | undefined;

const KIND_NAMES: Record<AuthType, string> = { api_key: "API key", oauth: "sign in" };

/** `kind` narrows the list to keys or to subscriptions. */
export async function login(app: App, search: string, kind?: AuthType): Promise<void> {
  const options = app.session.modelRuntime.logins.options().filter(({ authType }) => authType === (kind ?? authType));
  const chosen = await pickOption(app, "Log in to a provider", options, search);
  const option = chosen?.unavailable ? await offerApiKey(app, chosen) : chosen;
  if (option) await runLogin(app, option);
}

export async function logout(app: App, search: string): Promise<void> {
  const { logins } = app.session.modelRuntime;
  const stored = logins.stored();
  if (stored.length === 0) {
    throw new UserError("There is no saved login. To remove a key from the environment or models.json, edit it there.");
  }
  const option = await pickOption(app, "Log out of a provider", stored, search);
  if (option) app.transcript.notice("info", await logins.logout(option.provider));
}

async function pickOption({ ui }: App, title: string, options: LoginOption[], query: string): Promise<Chosen> {
  const named = options.filter(({ provider }) => provider === query.toLowerCase());
  if (named.length === 1) return named[0];
  const usableFirst = (named.length > 0 ? named : options).toSorted(
    (a, b) => Number(!b.unavailable) - Number(!a.unavailable),
  );
  const items = usableFirst.map((option) => ({
    value: option,
    label: option.name,
    detail: option.unavailable ? "not available" : KIND_NAMES[option.authType],
    keywords: `${option.name} ${option.provider}`,
    aside: option.source && `✓ ${option.source}`,
  }));
  return pick(ui, { title, items, query: named.length > 0 ? "" : query });
}

async function offerApiKey({ session, ui }: App, { provider, name, unavailable }: LoginOption): Promise<Chosen> {
  const options = session.modelRuntime.logins.options().filter((option) => option.provider === provider);
  const byKey = options.find((option) => option.authType === "api_key" && !option.unavailable);
  if (!byKey) throw new UserError(`${name}: ${unavailable}`);
  const wanted = await confirm(ui, { title: name, text: `${unavailable}\n\nEnter an API key instead?` });
  return wanted ? byKey : undefined;
}

async function runLogin(app: App, { provider, name, authType }: LoginOption): Promise<void> {
  const { modelRuntime } = app.session;
  const succeeded = await showDialog(app.ui, LoginDialog, {
    title: `Log in: ${name}`,
    run: (interaction) => modelRuntime.logins.login(provider, authType, interaction),
    copy: (address) => app.attempt(() => copyToClipboard(app, address, "the address")),
  }).catch((error: unknown) => (error instanceof LoginCancelled ? false : Promise.reject(error)));
  if (!succeeded) return;
  // A model that already works is kept.
  const { model } = app.session;
  const suggested = model && modelRuntime.hasConfiguredAuth(model) ? undefined : modelRuntime.defaultModel(provider);
  app.transcript.notice("info", `Logged in: ${name}. /model lists its models.`);
  if (suggested) await adoptModel(app, { model: suggested });
}
