import { type ReactNode, useEffect, useMemo, useState } from "react";
import { messageOf, UserError } from "../../../platform/errors.ts";
import { abbreviateHome } from "../../../platform/paths.ts";
import { plural } from "../../../platform/plural.ts";
import { sanitize, sanitizeLine } from "../../../render/sanitize.ts";
import { spread } from "../../../render/text/width.ts";
import type { AgentSession } from "../../../runtime/agent/agent-session.ts";
import type { SessionScope } from "../../../runtime/session/catalog/locations.ts";
import type { SessionInfo } from "../../../runtime/session/catalog/session-info.ts";
import { SessionBusyError } from "../../../runtime/session/file/lock.ts";
import type { SessionStore } from "../../../runtime/session/session-store.ts";
import { Dialog } from "../../kit/dialog.tsx";
import { useTheme } from "../../kit/host.ts";
import { List, type RowPlace, useList } from "../../kit/list.tsx";
import { Paragraph } from "../../kit/scroll-pane.tsx";
import { SearchInput } from "../../kit/text-input.tsx";
import { excerpt } from "../../widgets/excerpt.ts";
import { emphasize } from "../../widgets/rows.ts";
import { formatAge } from "../age.ts";
import { confirm } from "../choice.tsx";
import { type DialogHost, type Opened, showDialog } from "../open-dialog.ts";
import { askText } from "../text-prompt.tsx";
import { type FoundSession, matching, useContentSearch } from "./session-search.ts";
import { inThreads } from "./threads.ts";

const BUSY = "This session is open in another atomic. Close that one first.";
const DEEPEST_INDENT = 8;
const NONE: SessionInfo[] = [];

type Order = { name: string; rank(session: SessionInfo): number };

const RECENT: Order = { name: "recent first", rank: ({ modified }) => -modified.getTime() };
const THREADED: Order = { ...RECENT, name: "threaded" };
const ORDERS: readonly Order[] = [
  RECENT,
  THREADED,
  { name: "oldest first", rank: ({ created }) => created.getTime() },
  { name: "longest first", rank: ({ messageCount }) => -messageCount },
];

interface SessionsOptions {
  store: SessionStore;
  /** The open session, which is renamed through its own writer and cannot be deleted. */
  current?: AgentSession;
}

type SessionsProps = SessionsOptions & Opened<string>;

/** Resolves with the file of the session to open. */
export function pickSession(host: DialogHost, options: SessionsOptions): Promise<string | undefined> {
  return showDialog(host, SessionsDialog, options);
}

function SessionsDialog(props: SessionsProps): ReactNode {
  const { store, current, done } = props;
  const theme = useTheme();
  const [typed, setTyped] = useState("");
  const [order, setOrder] = useState(RECENT);
  const [namedOnly, setNamedOnly] = useState(false);
  const [showsPath, setShowsPath] = useState(false);
  const [error, setError] = useState<unknown>();
  /** A new object has the sessions read again. */
  const [request, setRequest] = useState<{ scope: SessionScope }>({ scope: "project" });
  const [stored, setStored] = useState(NONE);
  useEffect(() => {
    let wanted = true;
    store.list(request.scope).then((all) => wanted && setStored(all), setError);
    return () => {
      wanted = false;
    };
  }, [store, request]);

  const query = typed.trim();
  const excerpts = useContentSearch(stored, query, setError);
  const found = useMemo((): FoundSession[] => {
    const listed = stored.filter(({ name }) => name || !namedOnly).sort((a, b) => order.rank(a) - order.rank(b));
    return order === THREADED && query === "" ? inThreads(listed) : matching(listed, query, excerpts);
  }, [stored, namedOnly, order, query, excerpts]);
  const list = useList(found, {
    keyOf: ({ session }) => session.path,
    resetKey: `${query} ${order.name} ${namedOnly}`,
  });
  const selected = list.selected?.session;
  const everywhere = request.scope === "all";

  const change = (action: typeof rename) => (): unknown => {
    setError(undefined);
    list.select(list.index);
    return selected && action(props, selected).then(() => setRequest({ ...request }), setError);
  };
  const keys = [
    { key: "tui.select.confirm", label: "resume", run: () => selected && done(selected.path) },
    {
      key: "tui.input.tab",
      label: everywhere ? "this folder" : "all folders",
      run: () => setRequest({ scope: everywhere ? "project" : "all" }),
    },
    { key: "app.session.rename", label: "rename", run: change(rename) },
    { key: "app.session.delete", label: "delete", run: change(remove) },
    query === "" && { key: "app.session.deleteNoninvasive", run: change(remove) },
    { key: "app.session.toggleSort", label: "order", run: () => setOrder(ORDERS[ORDERS.indexOf(order) + 1] ?? RECENT) },
    { key: "app.session.toggleNamedFilter", label: "named", run: () => setNamedOnly(!namedOnly) },
    { key: "app.session.togglePath", label: "path", run: () => setShowsPath(!showsPath) },
  ];

  const row = ({ session, excerpt: match, depth = 0 }: FoundSession, { selected, width }: RowPlace): string => {
    const title = emphasize(theme, excerpt(session.name ?? session.firstMessage) || "(no messages)", selected);
    const tick = session.path === current?.sessionFile ? theme.fg("success", " ✓") : "";
    const opening = session.name ? session.firstMessage : "";
    const joint = depth > 0 ? theme.fg("dim", `${"  ".repeat(Math.min(depth, DEEPEST_INDENT) - 1)}└ `) : "";
    const facts = [
      session.parentSessionPath && "fork",
      everywhere && sanitizeLine(abbreviateHome(session.cwd)).slice(-Math.ceil(width / 4)),
      plural(session.messageCount, "msg").padStart(8),
      formatAge(session.modified).padStart(8),
    ];
    const left = `${joint}${title}${tick}  ${theme.fg("dim", excerpt(match ? `…${match}` : opening))}`.trimEnd();
    return spread(left, theme.fg("dim", facts.filter(Boolean).join("  ")), width);
  };
  const problem = error ? theme.fg("error", error instanceof SessionBusyError ? BUSY : sanitize(messageOf(error))) : "";
  const path = showsPath && selected ? theme.fg("dim", sanitizeLine(abbreviateHome(selected.path))) : "";
  const nothing = query || namedOnly ? undefined : "No sessions yet.";
  return (
    <Dialog
      title={everywhere ? "Resume any session" : "Resume a session in this folder"}
      aside={[namedOnly && "named", order.name, list.position].filter(Boolean).join(" · ")}
      keys={keys}
    >
      <Paragraph>{problem || path}</Paragraph>
      <SearchInput value={typed} onChange={setTyped} />
      <List list={list} empty={stored === NONE && !error ? "Reading sessions…" : nothing}>
        {row}
      </List>
    </Dialog>
  );
}

async function rename({ host, store, current }: SessionsProps, session: SessionInfo): Promise<void> {
  const answer = await askText(host, { title: "Rename the session", initial: session.name });
  if (answer === undefined) return;
  if (session.path === current?.sessionFile) current.setSessionName(answer.trim());
  else store.rename(session.path, answer.trim());
}

async function remove({ host, store, current }: SessionsProps, session: SessionInfo): Promise<void> {
  const { path, name, firstMessage, messageCount } = session;
  if (path === current?.sessionFile) throw new UserError("This session is open. Leave it with /new, then delete it.");
  const text = `${excerpt(name ?? firstMessage)}\nIts ${plural(messageCount, "message")} cannot be recovered.`;
  if (await confirm(host, { title: "Delete this session?", text, initial: false })) store.delete(path);
}
