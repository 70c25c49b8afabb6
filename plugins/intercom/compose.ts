import { abbreviateHome } from "atomic-agent/internal";
import { type ExtensionContext, messageOf } from "atomic-agent/plugin";
import { nameOf } from "./format.ts";
import type { Participant } from "./participant.ts";
import { draft, reachableContacts, send } from "./send.ts";

/** Lets the user pick a peer and write to it. */
export async function compose(participant: Participant, { ui }: ExtensionContext): Promise<void> {
  const contacts = await reachableContacts(participant);
  if (contacts.length === 0) {
    return ui.notify(`No other session is running in ${[...participant.groups].join(" or ")}.`);
  }
  const labels = contacts.map((peer) => `${nameOf(peer)} · ${abbreviateHome(peer.cwd)} · ${peer.state}`);
  const choice = await ui.select("Write to which session?", labels);
  const contact = contacts.find((_, index) => labels[index] === choice);
  const text = contact && (await ui.editor(`Message to ${nameOf(contact)}`));
  if (!contact || !text?.trim()) return;
  try {
    ui.notify(await send(participant, contact, draft(text)));
  } catch (error) {
    ui.notify(`${messageOf(error)}\nYour message was:\n${text}`, "error");
  }
}
