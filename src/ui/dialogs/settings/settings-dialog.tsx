import type { ReactNode } from "react";
import { messageOf } from "../../../platform/errors.ts";
import { sanitize } from "../../../render/sanitize.ts";
import { wrap } from "../../../render/text/wrap.ts";
import type { SettingsManager } from "../../../runtime/config/settings-manager.ts";
import { idsOf } from "../../keys/actions.ts";
import { fuzzyFilter } from "../../widgets/fuzzy.ts";
import { GUTTER_WIDTH, type Hint, INDENT, labelColumn, menuRow } from "../../widgets/rows.ts";
import type { SelectList } from "../../widgets/select-list.ts";
import { type Dialog, type DialogContext, type DialogHost, type DialogInput, openDialog } from "../dialog.tsx";
import { Rows, type Size } from "../panel.tsx";
import { SearchList } from "../search-list.ts";
import { type SettingRow, settingPatch, settingRows, settingValue } from "./setting-rows.ts";

const STEPS = { "tui.editor.cursorLeft": -1, "tui.editor.cursorRight": 1, "tui.select.confirm": 1 };

/** Each change is saved, and so takes effect, as it is made. */
export async function editSettings(host: DialogHost, settings: SettingsManager, themes: string[]): Promise<void> {
  await openDialog<never>(host, (context) => new SettingsDialog(context, settings, settingRows(themes)));
}

class SettingsDialog implements Dialog {
  readonly title = "Settings";
  readonly hints: Hint[];
  readonly #context: DialogContext<never>;
  readonly #settings: SettingsManager;
  readonly #rows: SettingRow[];
  readonly #search: SearchList<SettingRow>;
  #problem = "";
  /** Changes run in turn, so that each starts from the value that the last one saved. */
  #saving = Promise.resolve();

  constructor(context: DialogContext<never>, settings: SettingsManager, rows: SettingRow[]) {
    const { keys } = context;
    const changeKeys = idsOf(STEPS).map((id) => keys.text(id));
    this.hints = [[changeKeys.join(" "), "change"]];
    this.#context = context;
    this.#settings = settings;
    this.#rows = rows;
    this.#search = new SearchList(context, (query) =>
      fuzzyFilter(
        rows,
        query,
        ({ label }) => label,
        ({ key, description }) => `${key} ${description}`,
      ),
    );
    this.#search.refresh();
  }

  get list(): SelectList<SettingRow> {
    return this.#search.list;
  }

  get aside(): string {
    return this.list.position;
  }

  handleInput(event: DialogInput): void {
    const action = event.type === "key" ? this.#context.keys.find(event.key, idsOf(STEPS)) : undefined;
    const row = this.list.selected;
    this.#problem = "";
    if (action && row) this.#saving = this.#saving.then(() => this.#change(row, STEPS[action]));
    else this.#search.handleInput(event);
  }

  body({ width, height }: Size): ReactNode {
    const { theme } = this.#context;
    const description = theme.fg("muted", this.list.selected?.description ?? "");
    const note = wrap(this.#problem ? theme.fg("error", this.#problem) : description, width - GUTTER_WIDTH - 1);
    const below = height > note.length + 4 ? ["", ...note.map((text) => INDENT + text)] : [];
    const column = labelColumn(
      this.#rows.map(({ label, key }) => ({ label, detail: key })),
      width,
    );
    const rows = this.#search.rows(
      { width, height: height - below.length },
      {
        row: ({ item, selected }) =>
          menuRow(theme, { label: item.label, detail: this.#shown(item) }, selected, column, width),
      },
    );
    return <Rows rows={[...rows, ...below]} />;
  }

  #shown(row: SettingRow): string {
    const value = settingValue(this.#settings.values, row);
    if (typeof value !== "boolean") return String(value);
    return value ? "on" : "off";
  }

  async #change(row: SettingRow, step: number): Promise<void> {
    const current = settingValue(this.#settings.values, row);
    const index = row.values.findIndex((value) => Object.is(value, current));
    const next = row.values.at((index + step) % row.values.length) ?? "";
    try {
      await this.#settings.save(settingPatch(row, next));
      if (settingValue(this.#settings.values, row) !== next) {
        this.#problem = `Saved, but this project's settings or an option of this run override ${row.key}.`;
      }
    } catch (error) {
      this.#problem = sanitize(messageOf(error));
    }
    this.#context.redraw();
  }
}
