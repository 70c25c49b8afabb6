/** What a file is to its project, from the most likely to be wanted to the least. */
export const ROLES = ["source", "test", "prose", "fixture", "generated"] as const;
export type FileRole = (typeof ROLES)[number];

/** Tried in this order, on the path in lower case with a slash before it. */
const SIGNS: [FileRole, RegExp][] = [
  [
    "generated",
    /\/(dist|build|out|vendor|_vendor|third_party|coverage|generated|__pycache__)\/|\.egg-info\/|\/pkg-info$/,
  ],
  ["generated", /[.-](min|generated|pb|bundle)\.\w+$|_pb2\.py$|\.(map|lock|sum|svg|po)$|[.-]lock\.(json|yaml)$/],
  ["fixture", /\/_*(fixtures?|testdata|snapshots?|golden|samples?|examples?|bench(marks?)?)_*\/|\.snap$/],
  ["test", /\/_*(tests?|specs?|e2e|testing)_*\/|[._-](test|spec)\.\w+$|\/(test_[^/]*|tests?\.\w+|conftest\.py)$/],
  ["prose", /\/docs?\/|\.(md|mdx|rst|txt|adoc)$|\/(changes|changelog|history|news|readme|license)$/],
];

export function roleOf(path: string): FileRole {
  const route = `/${path.toLowerCase()}`;
  return SIGNS.find(([, sign]) => sign.test(route))?.[0] ?? "source";
}
