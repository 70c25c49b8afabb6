/** Far more than real data has, and far less than would overflow the stack of code that copies or stores it. */
export const MAX_JSON_DEPTH = 100;

/** A value that is reached twice, as in a cycle, counts once. */
export function isTooDeep(value: unknown, room = MAX_JSON_DEPTH, seen = new Set<object>()): boolean {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value) || seen.has(value)) return false;
  seen.add(value);
  return room === 0 || Object.values(value).some((child) => isTooDeep(child, room - 1, seen));
}
