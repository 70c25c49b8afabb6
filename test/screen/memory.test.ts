import { heapStats } from "bun:jsc";
import { expect, test } from "bun:test";
import { Text } from "ink";
import { createElement } from "react";
import { InkView } from "../../src/ui/kit/ink-view.tsx";

/** More than Ink's caches hold. */
const FRAMES = 9_000;

test("Ink forgets the text that it drew long ago", () => {
  const view = new InkView(null, { terminal: { columns: 80, rows: 10 }, theme: {}, changed() {} });
  view.render(80, 10);
  const stringsKeptAfter = (round) => {
    for (let frame = 0; frame < FRAMES; frame++) view.update(createElement(Text, null, `${round} ${frame}`));
    expect(view.render(80, 10)).toEqual([`${round} ${FRAMES - 1}`]);
    Bun.gc(true);
    return heapStats().objectTypeCounts.string;
  };
  // The count is of the whole heap, so one round may see another test's strings. A leak would show in every round.
  const [first, second, third, fourth] = [1, 2, 3, 4].map(stringsKeptAfter);
  expect(Math.min(second - first, third - second, fourth - third)).toBeLessThan(FRAMES / 2);
  view.dispose();
});
