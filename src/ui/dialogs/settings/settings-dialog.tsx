import { type ReactNode, useState } from "react";
import { Limiter } from "../../../platform/concurrency.ts";
import { messageOf } from "../../../platform/errors.ts";
import { sanitize } from "../../../render/sanitize.ts";
import type { SettingsManager } from "../../../runtime/config/settings-manager.ts";
import { Dialog, Gap } from "../../kit/dialog.tsx";
import { useTheme } from "../../kit/host.ts";
import { Menu, useList } from "../../kit/list.tsx";
import { Paragraph } from "../../kit/scroll-pane.tsx";
import { SearchInput } from "../../kit/text-input.tsx";
import { fuzzyFilter } from "../../widgets/fuzzy.ts";
import { type DialogHost, openDialog } from "../open-dialog.ts";
import { type SettingRow, settingPatch, settingRows, settingValue } from "./setting-rows.ts";

const CHANGE_KEYS = ["tui.editor.cursorLeft", "tui.editor.cursorRight", "tui.select.confirm"];

/** Each change is saved, and so takes effect, as it is made. */
export async function editSettings(host: DialogHost, settings: SettingsManager, themes: string[]): Promise<void> {
  await openDialog(host, () => <SettingsDialog settings={settings} rows={settingRows(themes)} />);
}

function SettingsDialog({ settings, rows }: { settings: SettingsManager; rows: SettingRow[] }): ReactNode {
  const theme = useTheme();
  const [query, setQuery] = useState("");
  const [outcome, setOutcome] = useState<{ key: string; problem: string }>();
  // Changes run in turn, so that each starts from the value that the last one saved.
  const [saves] = useState(() => new Limiter(1));
  const proseOf = ({ key, description }: SettingRow): string => `${key} ${description}`;
  const found = fuzzyFilter(rows, query, ({ label }) => label, proseOf);
  const items = found.map((row) => ({ ...row, detail: describe(settingValue(settings.values, row)) }));
  const list = useList(items, { keyOf: ({ key }) => key, resetKey: query });
  const row = list.selected;
  const change = async (nth: number): Promise<void> => {
    if (row) setOutcome({ ...row, problem: await saves.run(() => step(settings, row, nth ? 1 : -1).catch(messageOf)) });
  };
  const problem = outcome?.key === row?.key && outcome?.problem;
  return (
    <Dialog title="Settings" aside={list.position} keys={[{ key: CHANGE_KEYS, label: "change", run: change }]}>
      <SearchInput value={query} onChange={setQuery} />
      <Menu list={list} />
      <Gap />
      <Paragraph gap={false}>
        {problem ? theme.fg("error", sanitize(problem)) : theme.fg("muted", row?.description ?? " ")}
      </Paragraph>
    </Dialog>
  );
}

function describe(value: unknown): string {
  if (typeof value !== "boolean") return String(value);
  return value ? "on" : "off";
}

/** Saves the row's next or previous value. Gives what the user should know, if anything. */
async function step(settings: SettingsManager, row: SettingRow, by: number): Promise<string> {
  const index = row.values.findIndex((value) => Object.is(value, settingValue(settings.values, row)));
  const next = row.values.at((index + by) % row.values.length) ?? "";
  await settings.save(settingPatch(row, next));
  if (settingValue(settings.values, row) === next) return "";
  return `Saved, but this project's settings or a command-line option override ${row.key}.`;
}
