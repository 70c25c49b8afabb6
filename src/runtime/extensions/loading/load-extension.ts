import { UserError } from "../../../platform/errors.ts";
import type { ExtensionFactory } from "../api/extension-api.ts";
import type { Extension } from "../extension.ts";
import { createApi, type HostParts } from "../pi-object/create-api.ts";
import { importUserModule, withLoadedFiles } from "./user-modules.ts";

const LOAD_LIMIT_SECONDS = 30;

/** Imports an extension and runs its factory. */
export function loadExtension(extension: Extension, parts: HostParts): Promise<unknown> {
  const { source } = extension;
  const start = async (): Promise<unknown> => {
    const factory = source.kind === "file" ? await importFactory(extension, parts) : source.factory;
    return factory(createApi(extension, parts));
  };
  return source.kind === "file" ? withinLimit(start()) : start();
}

async function importFactory(extension: Extension, { options }: HostParts): Promise<ExtensionFactory> {
  await options.provideModules();
  const { default: factory } = await withLoadedFiles(
    () => importUserModule(extension.path),
    (files) => {
      extension.modules = files;
    },
  );
  if (typeof factory === "function") return (pi) => factory(pi);
  throw new UserError("It has no default export that is a function. Write: export default function (pi) { ... }");
}

/** The timer does not hold the process open, so a promise that nothing is left to settle is caught at once. */
async function withinLimit(work: Promise<unknown>): Promise<unknown> {
  const { promise: overdue, reject } = Promise.withResolvers<never>();
  const giveUp = (): void =>
    reject(
      new UserError(
        `It did not finish loading (the limit is ${LOAD_LIMIT_SECONDS} s). Start long work in session_start.`,
      ),
    );
  const timer = setTimeout(giveUp, LOAD_LIMIT_SECONDS * 1_000).unref();
  process.once("beforeExit", giveUp);
  try {
    return await Promise.race([work, overdue]);
  } finally {
    clearTimeout(timer);
    process.off("beforeExit", giveUp);
  }
}
