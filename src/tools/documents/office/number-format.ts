import { format, getFormatDateInfo, isDateFormat } from "numfmt";

const DAYS_FROM_1900_TO_1904 = 1462;
/** A cell that shows only a time holds a duration below this many days, and a date and time above. */
const LONGEST_DURATION = 1000;

/** A cell's number, never rounded. Dates are in ISO 8601, since 3/4/20 means two different days. */
export function numberText(value: number, code: string, is1904: boolean): string {
  const exact = String(Number.isInteger(value) ? value : Number(value.toPrecision(15)));
  if (code === "General") return exact;
  if (isDateFormat(code)) return dateText(value, code, is1904);
  const shown = format(code, value, { throws: false, invalid: exact, nbsp: false }).trim();
  if (/^[-(]?(0|[1-9][\d,]*)?(\.\d*)?\)?$/.test(shown)) return exact;
  const digits = Number(shown.replace(/[^\d.]/g, "")) / (shown.includes("%") ? 100 : 1);
  return Number(digits.toPrecision(15)) === Number(exact) ? shown : `${shown} (${exact})`;
}

function dateText(value: number, code: string, is1904: boolean): string {
  const { year, day } = getFormatDateInfo(code);
  const seconds = /s\.0/i.test(code) ? "ss.000" : "ss";
  const isDuration = /\[(h+|m+|s+)\]/i.test(code) || value < (year || day ? 1 : LONGEST_DURATION);
  if (isDuration) return (value < 0 ? "-" : "") + format(`[hh]:mm:${seconds}`, Math.abs(value));
  const pattern = Number.isInteger(value) ? "yyyy-mm-dd" : `yyyy-mm-dd hh:mm:${seconds}`;
  return format(pattern, value + (is1904 ? DAYS_FROM_1900_TO_1904 : 0));
}
