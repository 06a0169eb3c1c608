import { lstat, readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Ctx } from "@/lib/platform/ctx";
import { Refusal } from "@/lib/platform/errors";
import { localFiles } from "@/lib/platform/files/local";
import { grantableFolder } from "@/lib/platform/files/mounted";
import { quoted } from "@/lib/platform/files/paths";
import type { Actor } from "@/lib/platform/operation";
import { type Bundle, type Entry, tooManyEntries } from "./bundle";
import { isClutter, MOST_ENTRIES } from "./limits";

/** A folder of the server's, which only the owner may name. `source` is its real path. */
export async function folderBundle(ctx: Ctx, user: Actor, typed: string): Promise<Bundle & { source: string }> {
  if (!user.owner)
    throw new Refusal(
      "forbidden",
      "Only the owner can add from a folder of the server's. Upload the folder instead.",
      "只有所有者可以从服务器上的文件夹添加，请改为上传文件夹。",
    );
  const source = await grantableFolder(ctx.config, typed.replace(/[\\/]skill\.md(?=["'”]?$)/i, ""));
  const entries: Entry[] = [];
  const folders = [""];
  for (const folder of folders) {
    // What may not be read holds no skill that could be added.
    for (const child of await readdir(join(source, folder), { withFileTypes: true }).catch(() => [])) {
      const path = folder + child.name;
      if (isClutter(path)) continue;
      if (child.isDirectory()) folders.push(`${path}/`);
      else if (child.isSymbolicLink()) entries.push({ path, size: 0, kind: "link" });
      else if (child.isFile()) entries.push({ path, size: (await lstat(join(source, path))).size, kind: "file" });
      if (entries.length + folders.length > MOST_ENTRIES) throw tooManyEntries();
    }
  }
  const files = localFiles(source, { exact: true });
  async function read(wanted: Entry[]): Promise<Uint8Array[]> {
    const contents: Uint8Array[] = [];
    for (const { path, size } of wanted) {
      const content = await files.read(path);
      if (content?.length !== size)
        throw new Refusal(
          "conflict",
          `${quoted(path)} changed while it was read.`,
          `${quoted(path)} 在读取时发生了变化。`,
        );
      contents.push(content);
    }
    return contents;
  }
  return { name: basename(source), entries, read, source };
}
