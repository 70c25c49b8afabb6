/** The first item in sight: `top`, moved as little as keeps the selected one in sight with `margin` rows around it. */
export function windowStart(
  top: number,
  index: number,
  height: number,
  count: number,
  margin = height > 4 ? 1 : 0,
): number {
  const inSight = Math.max(Math.min(top, index - margin), index + margin - height + 1);
  return Math.max(0, Math.min(inSight, count - height));
}
