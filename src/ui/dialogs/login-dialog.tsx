import { type ReactNode, useEffect, useState } from "react";
import { openBrowser } from "../../platform/open-browser.ts";
import type { LoginInteraction, LoginPrompt } from "../../providers/login.ts";
import { sanitize, sanitizeLine } from "../../render/sanitize.ts";
import { END_LINK } from "../../render/text/open-styles.ts";
import { Dialog } from "../kit/dialog.tsx";
import { useHost } from "../kit/host.ts";
import { Paragraph } from "../kit/scroll-pane.tsx";
import { TextInput } from "../kit/text-input.tsx";
import { choose } from "./choice.tsx";
import type { Opened } from "./open-dialog.ts";

interface LoginProps extends Opened<true> {
  title: string;
  run(interaction: LoginInteraction): Promise<unknown>;
  copy(text: string): void;
}

/** Shows a login for as long as it runs, and fails with what the login throws. */
export function LoginDialog({ title, run, copy, host, done }: LoginProps): ReactNode {
  const { theme, failed } = useHost();
  const [page, setPage] = useState<{ url: string; text: string }>();
  const [progress, setProgress] = useState("Starting…");
  const [prompt, setPrompt] = useState<LoginPrompt & { answer(text: string | undefined): void }>();
  const [value, setValue] = useState("");

  useEffect(() => {
    const closed = new AbortController();
    const { signal } = closed;
    const showPage = (url: string, instructions: string): void => {
      const address = sanitizeLine(url);
      // A link, so that it can be clicked whole though it wraps.
      setPage({ url, text: `${instructions}\n\x1b]8;;${address}\x07${theme.fg("mdLink", address)}${END_LINK}` });
      setProgress("Waiting for you to sign in…");
      openBrowser(url);
    };
    const interaction: LoginInteraction = {
      signal,
      onAuth: ({ url, instructions }) => showPage(url, sanitize(instructions ?? "Sign in at this address:")),
      onDeviceCode({ userCode, verificationUri }) {
        const code = theme.bold(theme.fg("warning", sanitizeLine(userCode)));
        showPage(verificationUri, `Enter the code ${code} at this address:`);
      },
      onProgress: (message) => setProgress(sanitize(message)),
      onSelect({ message, options }) {
        const choices = options.map(({ id, label }) => ({ value: id, label }));
        return choose(host, { title, text: sanitize(message), choices }, { signal });
      },
      onPrompt: (asked) =>
        new Promise((resolve) => {
          const answer = (text: string | undefined): void => {
            setPrompt((open) => (open?.answer === answer ? undefined : open));
            resolve(text);
          };
          for (const ending of [signal, asked.signal]) ending?.addEventListener("abort", () => answer(undefined));
          setValue("");
          setProgress("Working…");
          setPrompt({ ...asked, answer });
        }),
    };
    // Started outside the frame that mounts this, since it may open a menu at once.
    Promise.resolve(interaction)
      .then(run)
      .then(() => done(true), failed);
    return () => closed.abort();
  }, [host, title, run, theme, done, failed]);

  const keys = [
    prompt && { key: "tui.select.confirm", label: "accept", run: () => prompt.answer(value) },
    page && { key: "tui.input.tab", label: "copy the address", run: () => copy(page.url) },
  ];
  const status = prompt ? sanitize(prompt.message) : theme.fg("muted", progress);
  return (
    <Dialog title={title} keys={keys}>
      {/* The empty row is part of the text, so that it gives way to the field in a low window. */}
      <Paragraph gap={false}>{page && `${page.text}\n`}</Paragraph>
      <Paragraph gap={false}>{status}</Paragraph>
      {prompt && <TextInput key={prompt.message} {...prompt} value={value} onChange={setValue} />}
    </Dialog>
  );
}
