// A session as one HTML file that needs nothing else. It reads without script; script adds the outline, search and colours.

import { sanitizeLine } from "../sanitize.ts";
import { renderBlock } from "./blocks.ts";
import { activeBranch, type Post, type SessionDocument } from "./document.ts";
import { highlighterSource } from "./highlighter-source.ts";
import { html, Markup } from "./markup.ts";
import style from "./page.css" with { type: "text" };
import viewer from "./viewer.js" with { type: "text" };

export function renderPage(session: SessionDocument): string {
  const active = activeBranch(session);
  const title = sanitizeLine(session.title);
  const languages = new Set<string>();
  const posts = session.posts.map((post, index) => renderPost(post, index, active.has(index), languages));
  const script = highlighterFor(languages) + viewer;
  // A second line of defence: were markup ever to get through, it could neither run nor fetch.
  const policy = `default-src 'none'; img-src data:; style-src ${digest(style)}; script-src ${digest(script)}; base-uri 'none'; form-action 'none'`;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${new Markup(style)}</style>
</head>
<body>
<nav aria-label="Session tree">
<input id="search" type="search" placeholder="Search all branches" aria-label="Search all branches">
<div class="controls"><button id="fold" type="button">Expand all</button><button id="theme" type="button">Light / dark</button><output id="found"></output></div>
<ol id="outline"></ol>
</nav>
<main>
<header><h1>${title}</h1><dl>${session.facts.map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl></header>
${posts}
</main>
<script type="module">${new Markup(script)}</script>
</body>
</html>
`.source;
}

function renderPost(
  { parent, author, heading, time, label, footnote, blocks }: Post,
  index: number,
  active: boolean,
  languages: Set<string>,
): Markup {
  return html`<article id="post-${index}" class="${author}" data-parent="${parent}"${!active && " hidden"}>
<header><b>${heading}</b>${label !== undefined && html`<mark>${label}</mark>`}<span>${footnote}</span><time datetime="${time}">${time}</time></header>
${blocks.map((block) => renderBlock(block, languages))}
</article>
`;
}

/** A script that defines `hljs`, with those grammars. */
function highlighterFor(languages: ReadonlySet<string>): string {
  if (languages.size === 0) return "";
  const load = (name: string): string =>
    `((module) => {${highlighterSource(`lib/${name}.js`)}\nreturn module.exports;})({})`;
  const grammars = [...languages].map((name) => `hljs.registerLanguage("${name}", ${load(`languages/${name}`)});\n`);
  const script = `/* highlight.js\n${highlighterSource("LICENSE")}*/\nconst hljs = ${load("core")};\n${grammars.join("")}`;
  // The grammar of HTML spells out what would end a script, and a browser hashes a script without its CRs.
  return script.replace(/<(?=!--|\/script)/gi, "\\x3c").replaceAll("\r", "");
}

function digest(source: string): string {
  return `'sha256-${Bun.SHA256.hash(source, "base64")}'`;
}
