import { UserError } from "../../platform/errors.ts";
import type { ConfiguredPackage } from "../../runtime/resources/packages/configured.ts";
import { identityOf, parsePackageSource, withoutCredentials } from "../../runtime/resources/packages/source.ts";

/** The packages that a word on the command line stands for: a source at any version, or an npm package's bare name. */
export function packagesNamed(word: string, among: readonly ConfiguredPackage[], cwd: string): ConfiguredPackage[] {
  const identity = identityOf(parsePackageSource(word, cwd));
  const same = among.filter(({ source }) => identityOf(source) === identity);
  if (same.length > 0) return same;
  return among.filter(({ source, entry }) => entry.source === word || identityOf(source) === `npm:${word}`);
}

export function noSuchPackage(word: string, remedy = 'See "atomic list".'): UserError {
  return new UserError(`${withoutCredentials(word)} is not among the packages. ${remedy}`);
}
