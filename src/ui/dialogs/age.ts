const UNITS: [suffix: string, minutes: number][] = [
  ["y", 365 * 24 * 60],
  ["mo", 30 * 24 * 60],
  ["d", 24 * 60],
  ["h", 60],
  ["m", 1],
];

/** `just now`, `5m ago`, `3d ago`. */
export function formatAge(time: Date): string {
  const minutes = (Date.now() - time.getTime()) / 60_000;
  const unit = UNITS.find(([, length]) => minutes >= length);
  return unit ? `${Math.floor(minutes / unit[1])}${unit[0]} ago` : "just now";
}
