import type { ReactNode } from "react";
import type { LoginInteraction, LoginPrompt } from "../../providers/login.ts";
import { sanitize, sanitizeLine } from "../../render/sanitize.ts";
import { TextField } from "../editor/text/text-field.ts";
import type { Hint } from "../widgets/rows.ts";
import { choose } from "./choice.tsx";
import { type Dialog, type DialogContext, type DialogHost, type DialogInput, openDialog } from "./dialog.tsx";
import { Rows, type Size } from "./panel.tsx";
import { TextPane } from "./text-pane.ts";
import { fieldRows } from "./text-prompt.tsx";

export interface LoginOptions {
  title: string;
  run(interaction: LoginInteraction): Promise<unknown>;
  openLink(url: string): void;
  copy(text: string): void;
}

/** Shows a login for as long as it runs. Resolves false if the user closed it, and throws what the login throws. */
export async function showLogin(host: DialogHost, options: LoginOptions): Promise<boolean> {
  const finished = await openDialog<true>(host, (context) => {
    const dialog = new LoginDialog(context, options);
    // Started once the dialog is on screen, so that a menu which it opens at once comes on top.
    Promise.resolve(dialog)
      .then(options.run)
      .then(() => context.done(true), context.fail);
    return dialog;
  });
  return finished === true;
}

interface OpenPrompt {
  message: string;
  field: TextField;
  answer(text: string | undefined): void;
}

class LoginDialog implements Dialog, LoginInteraction {
  readonly title: string;
  readonly #context: DialogContext<true>;
  readonly #options: LoginOptions;
  readonly #pane: TextPane;
  readonly #closed = new AbortController();
  readonly signal = this.#closed.signal;
  #page: { url: string; text: string } | undefined;
  #progress = "Starting…";
  #prompt: OpenPrompt | undefined;

  constructor(context: DialogContext<true>, options: LoginOptions) {
    this.title = options.title;
    this.#context = context;
    this.#options = options;
    this.#pane = new TextPane(context);
  }

  get hints(): Hint[] {
    const { keys } = this.#context;
    return [
      [this.#prompt ? keys.text("tui.select.confirm") : "", "accept"],
      [this.#page ? keys.text("tui.input.tab") : "", "copy the address"],
    ];
  }

  readonly onAuth: LoginInteraction["onAuth"] = ({ url, instructions }) => {
    this.#showPage(url, sanitize(instructions ?? "Sign in at this address:"));
  };

  readonly onDeviceCode: LoginInteraction["onDeviceCode"] = ({ userCode, verificationUri }) => {
    const { theme } = this.#context;
    const code = theme.bold(theme.fg("warning", sanitizeLine(userCode)));
    this.#showPage(verificationUri, `Enter the code ${code} at this address:`);
  };

  readonly onProgress = (message: string): void => {
    this.#progress = sanitize(message);
    this.#context.redraw();
  };

  readonly onSelect: LoginInteraction["onSelect"] = ({ message, options }) => {
    const choices = options.map(({ id, label }) => ({ value: id, label }));
    return choose(this.#context, { title: this.title, text: sanitize(message), choices }, { signal: this.signal });
  };

  readonly onPrompt = ({ message, placeholder = "", secret, signal }: LoginPrompt): Promise<string | undefined> => {
    const { promise, resolve } = Promise.withResolvers<string | undefined>();
    const field = new TextField(this.#context, { secret, placeholder: sanitizeLine(placeholder) });
    const answer = (text: string | undefined): void => {
      if (this.#prompt?.field === field) this.#prompt = undefined;
      this.#context.redraw();
      resolve(text);
    };
    this.#prompt = { message: sanitize(message), field, answer };
    this.#progress = "Working…";
    signal?.addEventListener("abort", () => answer(undefined));
    this.#context.redraw();
    return promise;
  };

  handleInput(event: DialogInput): void {
    const { keys } = this.#context;
    const key = event.type === "key" ? event.key : "";
    if (keys.matches(key, "tui.select.confirm")) this.#prompt?.answer(this.#prompt.field.text);
    else if (keys.matches(key, "tui.input.tab") && this.#page) this.#options.copy(this.#page.url);
    else if (!this.#pane.scroll(key)) this.#prompt?.field.handleInput(event);
  }

  body({ width, height }: Size): ReactNode {
    const field = this.#prompt ? fieldRows(this.#context, this.#prompt.field, { width, height: 1 }) : [];
    const status = this.#prompt?.message ?? this.#context.theme.fg("muted", this.#progress);
    const text = [this.#page?.text, status].filter(Boolean).join("\n\n");
    const rows = this.#pane.paragraph(text, { width, height: height - field.length + 1 }).slice(0, -1);
    return <Rows rows={[...rows, ...field]} />;
  }

  dispose(): void {
    this.#closed.abort();
    this.#prompt?.answer(undefined);
  }

  #showPage(url: string, instructions: string): void {
    const address = sanitizeLine(url);
    // A link, so that it can be clicked whole though it wraps.
    const link = `\x1b]8;;${address}\x07${this.#context.theme.fg("mdLink", address)}\x1b]8;;\x07`;
    this.#page = { url, text: `${instructions}\n${link}` };
    this.#options.openLink(url);
    this.onProgress("Waiting for you to sign in…");
  }
}
