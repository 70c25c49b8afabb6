import { envSetting } from "../../../platform/environment.ts";
import { UserError } from "../../../platform/errors.ts";
import type { ExtensionFactory } from "../api/extension-api.ts";
import type { Extension } from "../extension.ts";
import { createApi, type HostParts } from "../pi-object/create-api.ts";
import type { Member } from "../registry.ts";
import { importUserModule } from "./user-modules.ts";

const DEFAULT_LOAD_LIMIT_SECONDS = 20;

/** Imports an extension and runs its factory. */
export function loadExtension(member: Member, parts: HostParts): Promise<unknown> {
  const { extension } = member;
  const { source } = extension;
  const start = async (): Promise<unknown> => {
    const factory = source.kind === "file" ? await importFactory(extension, parts) : source.factory;
    return factory(createApi(member, parts));
  };
  return source.kind === "file" ? withinLimit(start()) : start();
}

async function importFactory(extension: Extension, { options }: HostParts): Promise<ExtensionFactory> {
  await options.provideModules();
  const { default: factory } = await importUserModule(extension.path);
  if (typeof factory === "function") return (pi) => factory(pi);
  throw new UserError("It has no default export that is a function. Write: export default function (pi) { ... }");
}

async function withinLimit(work: Promise<unknown>): Promise<unknown> {
  const seconds = Number(envSetting("EXTENSION_LOAD_TIMEOUT")) || DEFAULT_LOAD_LIMIT_SECONDS;
  const { promise: overdue, reject } = Promise.withResolvers<never>();
  const remedy = "Start long work in session_start, or raise ATOMIC_EXTENSION_LOAD_TIMEOUT.";
  const timer = setTimeout(
    () => reject(new UserError(`It did not finish within ${seconds} s. ${remedy}`)),
    seconds * 1_000,
  );
  try {
    return await Promise.race([work, overdue]);
  } finally {
    clearTimeout(timer);
  }
}
