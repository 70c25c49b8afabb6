import { heapStats } from "bun:jsc";
import { expect, test } from "bun:test";
import { Text } from "ink";
import { createElement } from "react";
import { mountInk } from "../../src/ui/screen/ink-view.ts";

/** More than Ink's caches hold. */
const FRAMES = 9_000;

test("Ink forgets the text that it drew long ago", () => {
  const view = mountInk(null, () => {});
  view.render(80, 10);
  const stringsKeptAfter = (round) => {
    for (let frame = 0; frame < FRAMES; frame++) view.update(createElement(Text, null, `${round} ${frame}`));
    expect(view.render(80, 10)).toEqual([`${round} ${FRAMES - 1}`]);
    Bun.gc(true);
    return heapStats().objectTypeCounts.string;
  };
  const full = stringsKeptAfter(1);
  expect(stringsKeptAfter(2) - full).toBeLessThan(FRAMES / 2);
  view.dispose();
});
