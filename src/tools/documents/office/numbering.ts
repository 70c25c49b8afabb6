// Word stores no list or heading numbers. It counts them, and the text refers to them ("see 3.2").

import { attribute, childNamed, elementsNamed, type XmlNode } from "../xml.ts";
import type { Part } from "./part.ts";

const ROMAN = { m: 1000, cm: 900, d: 500, cd: 400, c: 100, xc: 90, l: 50, xl: 40, x: 10, ix: 9, v: 5, iv: 4, i: 1 };

/** The function takes the properties of each paragraph in turn, and returns its number if it has one. */
export function paragraphCounter(document: Part): (properties: XmlNode | undefined) => string | undefined {
  const byId = (node: XmlNode | undefined, name: string, key: string): Map<string | undefined, XmlNode> =>
    new Map(elementsNamed(node, name).map((element) => [attribute(element, key), element]));
  const value = (node: XmlNode | undefined, ...path: string[]): string | undefined =>
    attribute(childNamed(node, ...path));
  const numbering = document.related("numbering")[0]?.root;
  const [lists, schemes] = [byId(numbering, "num", "numId"), byId(numbering, "abstractNum", "abstractNumId")];
  const styles = byId(document.related("styles")[0]?.root, "style", "styleId");
  const counters = new Map<XmlNode | undefined, number[]>();
  const restarted = new Set<XmlNode | undefined>();

  return (properties) => {
    const lineage = new Set([styles.get(value(properties, "pStyle"))]);
    for (const style of lineage) lineage.add(styles.get(value(style, "basedOn")));
    const sources = [properties, ...lineage.values().map((style) => childNamed(style, "pPr"))];
    const setting = (name: string): string | undefined =>
      sources.map((from) => value(from, "numPr", name)).find(Boolean);
    const list = lists.get(setting("numId"));
    if (!list) return undefined;
    const named = schemes.get(value(list, "abstractNumId"));
    const linked = lists.get(value(styles.get(value(named, "numStyleLink")), "pPr", "numPr", "numId"));
    const scheme = schemes.get(value(linked, "abstractNumId")) ?? named;
    const [levels, overrides] = [byId(scheme, "lvl", "ilvl"), byId(list, "lvlOverride", "ilvl")];
    const levelAt = (at: number): XmlNode | undefined =>
      childNamed(overrides.get(`${at}`), "lvl") ?? levels.get(`${at}`);
    const startAt = (at: number): number =>
      Number(value(overrides.get(`${at}`), "startOverride") ?? value(levelAt(at), "start") ?? 1);

    const depth = Number(setting("ilvl") ?? 0);
    const override = overrides.get(`${depth}`);
    const isRestart = childNamed(override, "startOverride") && !restarted.has(override);
    const counts = counters.get(scheme)?.slice(0, isRestart ? depth : depth + 1) ?? [];
    counts[depth] = (counts[depth] ?? startAt(depth) - 1) + 1;
    counters.set(scheme, counts);
    restarted.add(override);
    if (value(levelAt(depth), "numFmt") === "bullet") return undefined;
    return value(levelAt(depth), "lvlText")?.replace(/%(\d)/g, (_, digit: string) => {
      const at = Number(digit) - 1;
      counts[at] ??= startAt(at);
      return numeral(counts[at], childNamed(levelAt(depth), "isLgl") ? "" : value(levelAt(at), "numFmt"));
    });
  };
}

function numeral(count: number, style = ""): string {
  if (style.startsWith("upper")) return numeral(count, style.replace("upper", "lower")).toUpperCase();
  if (count > 3999 || !style.startsWith("lower")) return style === "none" ? "" : String(count);
  if (style === "lowerLetter") return String.fromCharCode(97 + ((count - 1) % 26)).repeat(Math.ceil(count / 26));
  const [letters, worth = 0] = Object.entries(ROMAN).find(([, worth]) => worth <= count) ?? [];
  return letters ? letters + numeral(count - worth, style) : "";
}
