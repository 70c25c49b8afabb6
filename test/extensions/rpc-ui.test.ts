import { expect, test } from "bun:test";
import { Rpc } from "../support/rpc.ts";
import { until, Workspace } from "../support/workspace.ts";
import { install } from "./support.ts";

/** Runs `body` as a command over RPC. Gives the UI records without their ids, and what the body returned. */
async function overRpc(body: string, responses: object[] = []) {
  using w = new Workspace();
  install(
    w,
    "ui",
    `pi.registerCommand("go", { async handler(_args, { ui }) {
       ui.setStatus("result", JSON.stringify(await (async () => { ${body} })()));
     } });`,
  );
  const rpc = new Rpc(w);
  const requests = () => rpc.records.filter(({ type }) => type === "extension_ui_request");
  const done = rpc.send("prompt", { message: "/go" });
  for (const [index, response] of responses.entries()) {
    const { id } = await until("a dialog", () => requests()[index]);
    rpc.write(JSON.stringify({ type: "extension_ui_response", id, ...response }));
  }
  const last = await until("the result", () => requests().find(({ statusKey }) => statusKey === "result"));
  await done;
  const records = requests().flatMap(({ type, id, ...fields }) => (id === last.id ? [] : fields));
  return { records, result: JSON.parse(last.statusText) };
}

const DIALOGS = `return [await ui.select("S", ["a", "b"]), await ui.confirm("C", "Sure?"),
  await ui.input("I", "hint"), await ui.editor("E", "draft")];`;

test("each dialog is a request, which a response answers", async () => {
  expect(await overRpc(DIALOGS, [{ value: "b" }, { confirmed: true }, { value: "" }, { value: "x\ny" }])).toEqual({
    records: [
      { method: "select", title: "S", options: ["a", "b"] },
      { method: "confirm", title: "C", message: "Sure?" },
      { method: "input", title: "I", placeholder: "hint" },
      { method: "editor", title: "E", prefill: "draft" },
    ],
    result: ["b", true, "", "x\ny"],
  });
});

test("a dialog is dismissed by the client, by its timeout or by its signal", async () => {
  const { result } = await overRpc(DIALOGS, Array(4).fill({ cancelled: true }));
  expect(result).toEqual([null, false, null, null]);
  const unanswered = `return [await ui.confirm("C", "Sure?", { timeout: 1 }),
    await ui.input("I", undefined, { signal: AbortSignal.timeout(1) })];`;
  expect(await overRpc(unanswered)).toMatchObject({ records: [{ timeout: 1 }, {}], result: [false, null] });
});

test("notices go one way, and what needs a terminal sends nothing", async () => {
  const body = `ui.notify("N", "warning"); ui.setStatus("k", "S"); ui.setTitle("T"); ui.setEditorText("E");
    ui.setWidget("w", ["row"], { placement: "belowEditor" }); ui.setWidget("w", undefined);
    ui.setWidget("c", () => ({})); ui.setFooter(() => ({})); ui.setWorkingMessage("W");
    return [await ui.custom(() => ({})), ui.getEditorText(), ui.getAllThemes(), ui.setTheme("dark").success,
      ui.theme.fg("accent", "text").includes("text")];`;
  expect(await overRpc(body)).toEqual({
    records: [
      { method: "notify", message: "N", notifyType: "warning" },
      { method: "setStatus", statusKey: "k", statusText: "S" },
      { method: "setTitle", title: "T" },
      { method: "set_editor_text", text: "E" },
      { method: "setWidget", widgetKey: "w", widgetLines: ["row"], widgetPlacement: "belowEditor" },
      { method: "setWidget", widgetKey: "w" },
    ],
    result: [null, "", [], false, true],
  });
});
