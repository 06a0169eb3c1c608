import { withinTime } from "@/lib/adapters/git/limits";
import { findGit } from "@/lib/adapters/git/program";
import { headersFor, type Remote, unreachable } from "@/lib/adapters/git/remote";
import { branchesOf, fetchCommit, type Session, withRemote } from "@/lib/adapters/git/session";
import { contentsOf, entriesOf, type Entry as GitEntry } from "@/lib/adapters/git/tree";
import { followFor } from "@/lib/core/accounts/network";
import type { Ctx } from "@/lib/platform/ctx";
import { isRefusal, Refusal } from "@/lib/platform/errors";
import { quoted } from "@/lib/platform/files/paths";
import { megabytes } from "@/lib/platform/numbers";
import type { Actor } from "@/lib/platform/operation";
import type { Address } from "./address";
import { type Bundle, bundleOf } from "./bundle";
import { LARGEST_SKILL, LARGEST_UPLOAD, MB, MOST_ENTRIES } from "./limits";
import { MANIFEST } from "./manifest";
import { isZip, zipBundle } from "./zip";

const LIMITS = { files: MOST_ENTRIES, bytes: 100 * MB, fileBytes: LARGEST_SKILL, timeMs: 120_000 };
/** Of a branch's name. */
const MOST_PARTS = 4;
const NEVER = new AbortController().signal;

/** A zip, or a SKILL.md by itself. */
export async function fileBundle(name: string, bytes: Uint8Array): Promise<Bundle> {
  return isZip(bytes) ? zipBundle(name, bytes) : bundleOf(name, [{ path: MANIFEST, bytes }]);
}

async function download(ctx: Ctx, remote: Remote): Promise<Uint8Array> {
  const { host } = new URL(remote.url);
  return withinTime(ctx.clock, LIMITS.timeMs, NEVER, async (signal) => {
    const reply = await remote.fetch(remote.url, { headers: headersFor(remote), signal });
    if (!reply.ok || reply.headers.get("content-type")?.startsWith("text/html")) {
      await reply.body?.cancel();
      const [en, zh] = reply.ok ? ["a web page", "网页"] : [`HTTP ${reply.status}`, ` HTTP ${reply.status}`];
      throw new Refusal(
        "invalid_input",
        `${host} answered with ${en}, not the file.`,
        `${host} 返回的不是文件，而是${zh}。`,
      );
    }
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of (reply.body ?? []) as AsyncIterable<Uint8Array>) {
      size += chunk.length;
      const limit = megabytes(LARGEST_UPLOAD);
      if (size > LARGEST_UPLOAD)
        throw new Refusal(
          "too_large",
          `The download is over the limit of ${limit}.`,
          `下载内容超过了 ${limit} 的上限。`,
        );
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  }).catch((error: unknown) => Promise.reject(unreachable(remote, error)));
}

/** The part of a bundle that lies in a folder. `top` is the folder that a host wraps its archives in. */
function part(bundle: Bundle, folder: string[], top = ""): Bundle {
  const prefix = top + folder.map((name) => `${name}/`).join("");
  const entries = bundle.entries.flatMap(({ path, ...entry }) =>
    path.startsWith(prefix) ? [{ ...entry, path: path.slice(prefix.length) }] : [],
  );
  const shown = quoted(folder.join("/"));
  if (entries.length === 0 && folder.length > 0)
    throw new Refusal("not_found", `The repository has no folder ${shown}.`, `仓库里没有 ${shown} 这个文件夹。`);
  const read: Bundle["read"] = (wanted) =>
    bundle.read(wanted.map((entry) => ({ ...entry, path: prefix + entry.path })));
  return { name: folder.at(-1) ?? bundle.name, entries, read };
}

async function commitBundle(session: Session, name: string, within: string[]): Promise<Bundle> {
  const branches = within.slice(0, MOST_PARTS).map((_, index) => within.slice(0, index + 1).join("/"));
  // What follows the branch may be a folder's name that no branch could have.
  const { main, commits } = await branchesOf(
    session,
    branches.filter((branch, index) => index === 0 || /^[\p{L}\p{N}_/-]+(\.[\p{L}\p{N}_/-]+)*$/u.test(branch)),
  );
  const parts = Math.max(commits.findIndex(Boolean), 0) + 1;
  const ref = within.slice(0, parts).join("/") || main;
  if (!ref) throw new Refusal("not_found", "The repository is empty.", "这个仓库是空的。");
  const entries = await entriesOf(session, await fetchCommit(session, ref));
  const byPath = new Map(entries.map((entry) => [entry.path, entry]));
  const read: Bundle["read"] = async (wanted) => {
    const contents: Uint8Array[] = [];
    const files = wanted.map(({ path }) => byPath.get(path) as GitEntry);
    for await (const { bytes } of contentsOf(session, files)) contents.push(bytes);
    return contents;
  };
  return part({ name, entries, read }, within.slice(parts));
}

/** Has `work` read what is at an address. Where there is no git, a host such as GitHub still gives a commit as a zip. */
export async function withAddress<T>(
  ctx: Ctx,
  user: Actor,
  address: Address,
  work: (bundle: Bundle) => Promise<T>,
): Promise<T> {
  const { url, name, login } = address;
  const remote = { url, login, fetch: followFor(ctx, user, url) };
  if (address.kind === "file") return work(await fileBundle(name, await download(ctx, remote)));
  const git = await findGit(ctx);
  if (typeof git === "string")
    return withRemote(ctx, remote, { limits: LIMITS, signal: NEVER }, async (session) =>
      work(await commitBundle(session, name, address.within)),
    );
  const [ref = "HEAD", ...folder] = address.within;
  const archive = { ...remote, url: `${url.replace(/\.git$/, "")}/archive/${encodeURIComponent(ref)}.zip` };
  const bytes = await download(ctx, archive).catch((error: unknown) => {
    if (!isRefusal(error)) throw error;
    const [en, zh] = [`${git.en} Its zip was tried instead: `, `${git["zh-CN"]}已改为下载它的 zip：`];
    throw new Refusal(error.code, en + error.words.en, zh + error.words["zh-CN"]);
  });
  const whole = await zipBundle(name, bytes);
  return work(part(whole, folder, `${whole.entries[0]?.path.split("/")[0]}/`));
}
