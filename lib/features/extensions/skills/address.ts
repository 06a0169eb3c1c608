import { Refusal } from "@/lib/platform/errors";

export type Address = {
  /** The same without a password or a query, which may hold a secret. Null if it would not work without. */
  source: string | null;
  login?: { name: string; password: string };
} & (
  | { kind: "file"; url: string; name: string }
  /** `within` is a branch, tag or commit and then a folder. A branch may have slashes, so only the remote can part them. */
  | { kind: "repository"; url: string; name: string; within: string[] }
);

/** How GitHub, Gitee, GitLab, Gitea and Bitbucket begin a place within a repository. */
const WITHIN = /^((?:\/[^/]+){2,}?)\/(?:-\/)?(?:tree|blob|raw|src(?:\/(?:branch|tag|commit))?)\/(.+)$/;
const DOWNLOAD = /\.(zip|skill)$/i;
const MANIFEST = /\/skill\.md$/i;

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Takes what people copy from a README too: a clone command, an SSH address, or owner/name for GitHub. */
function urlOf(typed: string): URL | null {
  const text = typed
    .replace(/^(git clone|npx skills add)\s+/, "")
    .replace(/^[<"'“]|[>"'”]$/g, "")
    .replace(/^(https?)[:：]\/\//i, "$1://")
    .replace(/^git\+/, "")
    .replace(/^(?:ssh:\/\/)?git@([^:/]+)[:/]/, "https://$1/");
  if (/\s/.test(text) && !text.includes("://")) return null;
  if (/^[\w-]+\/[\w.-]+$/.test(text)) return URL.parse(`https://github.com/${text}`);
  return URL.parse(/^[\w-]+(\.[\w-]+)+(:\d+)?\//.test(text) ? `https://${text}` : text);
}

/** What an address that a person gave points at. */
export function readAddress(typed: string): Address {
  const url = urlOf(typed.trim());
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Refusal(
      "invalid_input",
      "url: give the http or https address of a git repository, a folder in one, or a zip.",
      "请填写 git 仓库、仓库中的文件夹或 zip 文件的 http(s) 地址。",
    );
  const login = url.username ? { name: decoded(url.username), password: decoded(url.password) } : undefined;
  const path = url.pathname.replace(/\/+$/, "");
  const source = login ? null : url.origin + path;
  const raw = url.hostname === "raw.githubusercontent.com" && MANIFEST.test(path);
  const origin = raw ? "https://github.com" : url.origin;
  const [, repository = path, rest] =
    WITHIN.exec(raw ? path.replace(/^((?:\/[^/]+){2})(\/refs\/\w+)?/, "$1/blob") : path) ?? [];
  if (DOWNLOAD.test(path) || (rest === undefined && MANIFEST.test(path))) {
    const name = decoded(path.replace(MANIFEST, "").split("/").at(-1) ?? "").replace(DOWNLOAD, "");
    const file = url.origin + path.replace(/^((?:\/[^/]+){2})\/blob\//, "$1/raw/") + url.search;
    return { kind: "file", url: file, name, login, source: url.search ? null : source };
  }
  const within = (rest ?? "").replace(MANIFEST, "").split("/").filter(Boolean).map(decoded);
  const name = decoded(repository.split("/").at(-1) ?? "").replace(/\.git$/, "");
  return { kind: "repository", url: origin + repository, name, within, login, source };
}
