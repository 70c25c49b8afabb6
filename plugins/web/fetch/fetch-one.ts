// Chooses how to read a URL: as a repository, a video, a document, an image or a page.

import { documentToText, documentTypeOf } from "atomic-agent/internal";
import {
  type ExtensionAPI,
  formatSize,
  type ImageContent,
  messageOf,
  prepareImage,
  UserError,
} from "atomic-agent/plugin";
import { type CloneJob, gitHubTargetOf, readFromClone } from "./github.ts";
import { download } from "./page.ts";
import { namesLocalVideo, openLocalVideo, watch, youTubeVideoOf } from "./video.ts";

interface FetchJob extends CloneJob {
  pi: ExtensionAPI;
  /** Where a video's path starts. Absent if the job may open no file. */
  cwd?: string;
  /** What to ask of a video. */
  prompt?: string;
}

interface Content {
  text: string;
  image?: ImageContent;
}

export async function fetchOne(address: string, job: FetchJob): Promise<Content> {
  const url = URL.parse(address);
  const video = job.cwd && namesLocalVideo(address) ? openLocalVideo(address, job.cwd) : url && youTubeVideoOf(url);
  if (video) return { text: await watch(video, job) };

  const target = url && job.cloning !== "never" && gitHubTargetOf(url, job.config);
  if (!target) return readPage(address, job);
  try {
    return { text: await readFromClone(target, job) };
  } catch (error) {
    // Many of GitHub's own pages have addresses like a repository's.
    job.signal.throwIfAborted();
    const note = `It was not cloned: ${messageOf(error)}.`;
    const page = await readPage(address, job).catch((failure) => {
      throw new UserError(`${note} ${messageOf(failure)}`);
    });
    return { ...page, text: `${note} This is its web page.\n\n${page.text}` };
  }
}

async function readPage(address: string, job: FetchJob): Promise<Content> {
  const found = await download(address, job);
  if (found.kind === "text") return { text: found.text };
  const { url, bytes, mimeType = "" } = found;
  const type = await documentTypeOf(url.pathname, mimeType);
  if (type) return { text: await documentToText(bytes, type, address) };
  if (mimeType.startsWith("image/"))
    return { text: "An image, shown below.", image: (await prepareImage(bytes)).image };
  if (mimeType.startsWith("video/")) return { text: await watch(new Blob([bytes], { type: mimeType }), job) };
  const size = formatSize(bytes.length);
  throw new UserError(`It is ${size} of ${mimeType || "binary data"}. Download it to a file instead.`);
}
