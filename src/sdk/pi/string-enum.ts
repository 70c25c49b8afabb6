import type { TUnsafe } from "typebox";

/** A choice of strings as a plain `enum`, which every provider takes; some refuse TypeBox's union of literals. */
export function StringEnum<const Values extends readonly string[]>(
  values: Values,
  options: { description?: string; default?: Values[number] } = {},
): TUnsafe<Values[number]> {
  const { Type } = require("typebox") as typeof import("typebox");
  return Type.Unsafe<Values[number]>({ type: "string", enum: values, ...options });
}
