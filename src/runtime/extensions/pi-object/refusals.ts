import { UserError } from "../../../platform/errors.ts";

/** A function for each of pi's names, separated by white space, that says why it cannot run. */
export function refusals(names: string): Record<string, () => never> {
  const refusal = (name: string) =>
    // Not an arrow, so that `new` and `extends` reach the message too.
    function refuse(): never {
      throw new UserError(`${name} is part of pi that atomic does not have. See atomic://docs/pi-compatibility.md.`);
    };
  return Object.fromEntries(names.matchAll(/\w+/g).map(([name]) => [name, refusal(name)]));
}
