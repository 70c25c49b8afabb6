import { expect, test } from "bun:test";

test("the demo says that its model is scripted, and really fixes the test", async () => {
  const stdout = await Bun.$`${process.execPath} ${import.meta.dir}/../../examples/demo/run.ts`.text();
  expect(stdout).toMatch(/scripted.*pass: adds up the items\npass: takes 25% off/s);
});
