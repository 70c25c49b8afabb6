import { messageOf, UserError } from "../../../platform/errors.ts";
import { droppedImages } from "../../editor/dropped-images.ts";
import { readClipboardImage, readClipboardText } from "../../terminal/clipboard.ts";
import { type PasteEvent, pasteEvent } from "../../terminal/input-event.ts";
import type { App } from "../app.ts";

const LARGEST_IMAGE_BYTES = 100 * 1024 * 1024;

/** Text goes into the editor. The path of an image brings the image with it, except into a command. */
export function paste(app: App, event: PasteEvent): void {
  const { editor } = app.editor;
  const images = /^(!|\/[\w:-]+ )/.test(editor.getText()) ? [] : droppedImages(event.text);
  if (images.length === 0) editor.handleInput(event);
  else app.attempt(() => app.ui.input.hold(attachFiles(app, images).finally(() => editor.handleInput(event))));
}

export async function pasteFromClipboard(app: App): Promise<void> {
  const { input } = app.ui;
  const image = await input.hold(readClipboardImage());
  if (image) return input.hold(attach(app, image));
  const text = await input.hold(readClipboardText());
  if (text) input.replay([pasteEvent(text)]);
  else app.flash("The clipboard is empty or unavailable; try your terminal's paste");
}

async function attachFiles(app: App, paths: readonly string[]): Promise<void> {
  for (const path of paths) {
    try {
      const file = Bun.file(path);
      if (file.size > LARGEST_IMAGE_BYTES) throw new UserError("It is over 100 MB. Shrink it first.");
      await attach(app, await file.bytes());
    } catch (error) {
      throw new UserError(`${path} was not attached. ${messageOf(error)}`);
    }
  }
}

async function attach({ editor, ui, session }: App, bytes: Uint8Array): Promise<void> {
  const { prepareImage } = await import("../../../tools/images.ts");
  editor.attach((await prepareImage(bytes, ui.settings().images)).image);
  if (session.model?.input.includes("image") === false) {
    ui.screen.status.flash(`${session.model.id} cannot see images; use /model to choose another`);
  }
}
