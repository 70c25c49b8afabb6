// Runs in the exported page. It outlines, shows, hides and colours the posts that are already there.

const MAX_HIGHLIGHTS = 2000;
const SEARCH_DELAY_MS = 120;
const MAX_OUTLINE_DEPTH = 6;
const PREVIEW_LENGTH = 200;

const posts = [...document.querySelectorAll("article")];
const rows = posts.map(outlineRow);
const parents = posts.map((post) => Number(post.dataset.parent));
const newestChild = new Map(parents.map((parent, index) => [parent, index]));
const search = document.getElementById("search");

const query = () => search.value.trim().toLowerCase();
const holds = (element, text) => element.textContent.toLowerCase().includes(text);

function outlineRow(post) {
  const [row, link] = ["li", "a"].map((tag) => document.createElement(tag));
  const opening = post.querySelector(":scope > :is(.plain, .prose)") ?? post.querySelector("summary");
  const { textContent } = (post.className !== "note" && opening) || post.querySelector("b");
  link.href = `#${post.id}`;
  link.append(post.querySelector("mark")?.cloneNode(true) ?? "", " ", textContent.slice(0, PREVIEW_LENGTH));
  row.append(link);
  row.className = post.hidden ? post.className : `${post.className} shown`;
  return row;
}

// Depth first, stepping in only where the conversation forks.
const children = Map.groupBy(parents.keys(), (index) => parents[index]);
for (const waiting = [[-1, 0]]; waiting.length > 0; ) {
  const [index, depth] = waiting.pop();
  if (index >= 0) document.getElementById("outline").append(rows[index]);
  rows[index]?.classList.add(`depth-${Math.min(depth, MAX_OUTLINE_DEPTH)}`);
  const below = children.get(index) ?? [];
  for (const child of below.toReversed()) {
    rows[child].classList.toggle("fork", below.length > 1);
    waiting.push([child, below.length > 1 ? depth + 1 : depth]);
  }
}

function showBranchThrough(index) {
  let leaf = index;
  while (newestChild.has(leaf)) leaf = newestChild.get(leaf);
  const branch = new Set();
  for (let at = leaf; at >= 0; at = parents[at]) branch.add(at);
  for (const [at, post] of posts.entries()) {
    post.hidden = !branch.has(at);
    rows[at].classList.toggle("shown", branch.has(at));
  }
}

function goTo(hash) {
  const index = posts.findIndex((post) => `#${post.id}` === hash);
  if (index < 0) return;
  if (posts[index].hidden) showBranchThrough(index);
  for (const fold of posts[index].querySelectorAll("details")) fold.open ||= query() !== "" && holds(fold, query());
  posts[index].scrollIntoView();
}

function* rangesOf(text, matches) {
  for (const post of matches) {
    const walker = document.createTreeWalker(post, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      const content = node.data.toLowerCase();
      for (let at = content.indexOf(text); at >= 0; at = content.indexOf(text, at + text.length)) {
        yield new StaticRange({
          startContainer: node,
          startOffset: at,
          endContainer: node,
          endOffset: at + text.length,
        });
      }
    }
  }
}

function runSearch() {
  const text = query();
  const matches = new Set(text === "" ? [] : posts.filter((post) => holds(post, text)));
  for (const [at, post] of posts.entries()) rows[at].hidden = text !== "" && !matches.has(post);
  document.getElementById("found").value = text === "" ? "" : `${matches.size} found`;
  CSS.highlights?.set("found", new Highlight(...rangesOf(text, matches).take(MAX_HIGHLIGHTS)));
}

let searchTimer;
search.addEventListener("input", () => {
  clearTimeout(searchTimer);
  searchTimer = setTimeout(runSearch, SEARCH_DELAY_MS);
});

const colorer = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter(({ isIntersecting }) => isIntersecting)) {
    colorer.unobserve(target);
    for (const code of target.querySelectorAll("[data-language]")) {
      code.innerHTML = hljs.highlight(code.textContent, { language: code.dataset.language }).value;
    }
  }
  // The marks of a search were on the text that has just been replaced.
  if (query() !== "") search.dispatchEvent(new Event("input"));
});
for (const post of posts) colorer.observe(post);

document.getElementById("outline").addEventListener("click", ({ target }) => goTo(target.closest("a")?.hash));
addEventListener("hashchange", () => goTo(location.hash));

document.getElementById("fold").addEventListener("click", ({ currentTarget: button }) => {
  const open = button.classList.toggle("expanded");
  button.textContent = open ? "Collapse all" : "Expand all";
  for (const fold of document.querySelectorAll("details")) fold.open = open;
});

document.getElementById("theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
});

const clock = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
for (const time of document.querySelectorAll("time")) {
  const instant = Date.parse(time.dateTime);
  if (!Number.isNaN(instant)) time.textContent = clock.format(instant);
}

goTo(location.hash);
