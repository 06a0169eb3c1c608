import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { crc32 } from "node:zlib";
import type { Entry as Member, Options, ZipFile } from "yauzl";
import { isRefusal, Refusal } from "@/lib/platform/errors";
import { quoted } from "@/lib/platform/files/paths";
import { type Bundle, checkSize, type Entry, tooManyEntries } from "./bundle";
import { MOST_BYTES, MOST_ENTRIES } from "./limits";

const UNICODE_PATH = 0x7075;
const [FILE, FOLDER] = [0o100000, 0o040000];

/** Few programs say which charset a name is in. What is not UTF-8 comes from a Chinese Windows. */
function nameOf({ fileNameRaw, extraFields }: Member): string {
  const bytes = extraFields.find(({ id }) => id === UNICODE_PATH)?.data.subarray(5);
  const name = bytes?.length ? bytes : fileNameRaw;
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(name);
  } catch {
    return new TextDecoder("gb18030").decode(name);
  }
}

async function membersOf(bytes: Uint8Array): Promise<{ zip: ZipFile; members: Member[] }> {
  const { default: yauzl } = await import("yauzl");
  // A member that gives more than its stated size is cut off there, so the stated sizes bound the work.
  const options = { validateEntrySizes: true, decodeStrings: false, lazyEntries: true };
  const open = promisify<Buffer, Options, ZipFile>(yauzl.fromBuffer);
  const zip = await open(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), options);
  if (zip.entryCount > MOST_ENTRIES) throw tooManyEntries();
  const members: Member[] = [];
  await new Promise((done, fail) => {
    zip.on("end", done).on("error", fail);
    zip.on("entry", (member: Member) => {
      members.push(member);
      zip.readEntry();
    });
    zip.readEntry();
  });
  return { zip, members };
}

export async function zipBundle(name: string, bytes: Uint8Array): Promise<Bundle> {
  const { zip, members } = await membersOf(bytes).catch((error: unknown) => {
    throw isRefusal(error)
      ? error
      : new Refusal("invalid_input", "The zip is damaged or incomplete.", "压缩包已损坏或不完整。");
  });
  const byPath = new Map<string, Member>();
  const entries = members.flatMap((member): Entry[] => {
    const [path, type] = [nameOf(member), (member.externalFileAttributes >>> 16) & 0o170000];
    if (/[\\/]$/.test(path) || type === FOLDER) return [];
    byPath.set(path, member);
    return [{ path, size: member.uncompressedSize, kind: type === 0 || type === FILE ? "file" : "link" }];
  });
  checkSize(entries, MOST_BYTES);
  const open = promisify<Member, NodeJS.ReadableStream>(zip.openReadStream.bind(zip));

  async function unpack({ path }: Entry): Promise<Uint8Array> {
    const member = byPath.get(path) as Member;
    if (member.isEncrypted())
      throw new Refusal(
        "invalid_input",
        "The zip has a password. Pack it without one.",
        "压缩包设有密码，请不加密码重新打包。",
      );
    const content = await open(member)
      .then(buffer)
      .catch(() => null);
    if (content && crc32(content) === member.crc32) return content;
    throw new Refusal(
      "invalid_input",
      `${quoted(path)} in the zip is damaged, larger than it claims, or packed by a rare method.`,
      `压缩包里的 ${quoted(path)} 已损坏、比声明的更大，或者用了少见的压缩方式。`,
    );
  }

  return {
    name,
    entries,
    async read(wanted) {
      const contents: Uint8Array[] = [];
      for (const entry of wanted) contents.push(await unpack(entry));
      return contents;
    },
  };
}

const ZIP = ["PK\x03\x04", "PK\x05\x06"];
const OTHER_ARCHIVES = ["\x1f\x8b", "Rar!", "7z\xbc\xaf", "BZh", "\xfd7zXZ"];

/** Whether a file is a zip. Refuses an archive of another kind. */
export function isZip(bytes: Uint8Array): boolean {
  const head = Buffer.from(bytes.subarray(0, 300)).toString("latin1");
  const starts = (mark: string): boolean => head.startsWith(mark);
  if (!OTHER_ARCHIVES.some(starts) && !head.startsWith("ustar\0", 257) && !head.startsWith("ustar  \0", 257))
    return ZIP.some(starts);
  throw new Refusal(
    "invalid_input",
    "This archive is not a zip. Unpack it and add its folder, or pack it as a zip.",
    "这不是 zip 格式的压缩包。请解压后添加文件夹，或重新打包成 zip。",
  );
}
