// Elements and attributes are found by their local names, since programs differ in their namespace prefixes.

export type XmlNode = Bun.XML.Node;

export function localName({ name }: { name: string }): string {
  return name.slice(name.indexOf(":") + 1);
}

export function childrenOf(node: XmlNode | undefined): XmlNode[] {
  return node?.children.filter((child) => typeof child !== "string" && "name" in child) ?? [];
}

export function childNamed(node: XmlNode | undefined, ...path: string[]): XmlNode | undefined {
  return path.reduce((parent, name) => childrenOf(parent).find((child) => localName(child) === name), node);
}

/** The outermost elements below `node` with one of these names, in document order. */
export function elementsNamed(node: XmlNode | undefined, ...names: string[]): XmlNode[] {
  return childrenOf(node).flatMap((child) =>
    names.includes(localName(child)) ? child : elementsNamed(child, ...names),
  );
}

export function attribute(node: XmlNode | undefined, wanted = "val"): string | undefined {
  return Object.entries(node?.attributes ?? {}).findLast(([name]) => localName({ name }) === wanted)?.[1];
}

export function ownText(node: XmlNode | undefined): string {
  return node?.children.filter((child) => typeof child === "string").join("") ?? "";
}

export function isTrue(value: string | undefined): boolean {
  return value === "1" || value === "true" || value === "on";
}

/** A switch such as `<strike/>` is on unless its value says otherwise. */
export function isOn(node: XmlNode | undefined): boolean {
  return node !== undefined && isTrue(attribute(node) ?? "on");
}
