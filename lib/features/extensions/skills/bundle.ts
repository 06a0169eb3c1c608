import { posix } from "node:path";
import { decodeText } from "@/lib/platform/charset";
import { isRefusal, Refusal } from "@/lib/platform/errors";
import { inside, quoted } from "@/lib/platform/files/paths";
import { words } from "@/lib/platform/i18n";
import { megabytes } from "@/lib/platform/numbers";
import { isClutter, LARGEST_MANIFEST, LARGEST_SKILL, MOST_ENTRIES, MOST_FILES } from "./limits";
import { MANIFEST, type Manifest, readManifest } from "./manifest";

/** `path` is as its source gave it. Only a `file` can be read. */
export type Entry = { path: string; size: number; kind: "file" | "link" | "submodule" };

/** What an archive, a folder or a repository holds. `name` stands for that of its top folder. */
export type Bundle = { name: string; entries: Entry[]; read(entries: Entry[]): Promise<Uint8Array[]> };

/** `place` is its path in the skill. */
type Placed = Entry & { place: string };

export type Found = Manifest & { files: Placed[] };

/** One that cannot be added, and the path of its SKILL.md. */
export type Unfit = { path: string; refusal: Refusal };

const MOST_FOUND = 1_000;
/** Notepad adds .txt unasked. */
const IS_MANIFEST = /(^|\/)skill\.md(\.txt)?$/i;
const IS_SECRET = /(^|\/)\.env(\.local)?$/;
/** Leaves room for the folder that the store puts before it. */
const ROOM = "x".repeat(100);

export function tooManyEntries(): Refusal {
  return new Refusal(
    "too_large",
    `It holds more than ${MOST_ENTRIES} files. Give only the skill's own folder.`,
    `里面的文件超过了 ${MOST_ENTRIES} 个，请只提供技能自己的文件夹。`,
  );
}

/** Refuses entries that are too much together, by the name of the largest. */
export function checkSize(entries: Entry[], most: number): void {
  if (entries.reduce((sum, { size }) => sum + size, 0) <= most) return;
  const { path, size } = entries.reduce((largest, each) => (each.size > largest.size ? each : largest));
  throw new Refusal(
    "too_large",
    `It unpacks to more than the limit of ${megabytes(most)}. Its largest file is ${quoted(path)}, of ${megabytes(size)}.`,
    `解开后超过了 ${megabytes(most)} 的上限，其中最大的是 ${quoted(path)}，有 ${megabytes(size)}。`,
  );
}

export function bundleOf(name: string, files: { path: string; bytes: Uint8Array }[]): Bundle {
  const contents = new Map(files.map(({ path, bytes }) => [path, bytes]));
  return {
    name,
    entries: files.map(({ path, bytes }) => ({ path, size: bytes.length, kind: "file" })),
    read: async (entries) => entries.map(({ path }) => contents.get(path) ?? new Uint8Array()),
  };
}

/** Windows writes backslashes, and macOS takes accents apart. */
function placed(entry: Entry): Placed {
  const names = entry.path.normalize("NFC").split(/[\\/]/);
  if (!names.includes("..") && !/^([\\/]|[a-z]:)/i.test(entry.path))
    return { ...entry, place: names.filter((name) => name !== "" && name !== ".").join("/") };
  throw new Refusal(
    "invalid_input",
    `${quoted(entry.path)} leads outside its folder, so nothing was added.`,
    `${quoted(entry.path)} 指向了文件夹之外，因此没有添加任何内容。`,
  );
}

/** The folders above a path, from the top down. Each ends in a slash, but for the top, which is empty. */
function foldersAbove(path: string): string[] {
  return ["", ...[...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1))];
}

/** The entries of each folder that has a SKILL.md. A skill within another is among that one's files. */
function grouped(entries: Placed[]): Map<string, Placed[]> {
  const roots = new Set(entries.flatMap(({ place }) => (IS_MANIFEST.test(place) ? foldersAbove(place).slice(-1) : [])));
  const groups = new Map<string, Placed[]>();
  for (const entry of entries) {
    const root = foldersAbove(entry.place).find((folder) => roots.has(folder));
    if (root === undefined) continue;
    if (!groups.has(root)) groups.set(root, []);
    groups.get(root)?.push({ ...entry, place: entry.place.slice(root.length) });
  }
  return groups;
}

function checkFiles(files: Placed[]): void {
  const link = files.find(({ kind }) => kind === "link");
  if (link)
    throw new Refusal(
      "invalid_input",
      `${quoted(link.path)} is a link, which a skill may not hold. Put the file itself there.`,
      `${quoted(link.path)} 是链接，技能里不能有链接，请换成文件本身。`,
    );
  if (files.length > MOST_FILES)
    throw new Refusal(
      "too_large",
      `Its folder has ${files.length} files, and a skill may have ${MOST_FILES}.`,
      `文件夹里有 ${files.length} 个文件，一个技能最多 ${MOST_FILES} 个。`,
    );
  checkSize(files, LARGEST_SKILL);
  // Many disks ignore case.
  const keys = files.map(({ place }) => inside(ROOM, place).toLowerCase());
  const folders = new Set(keys.flatMap(foldersAbove));
  const clash = files[keys.findIndex((key, index) => keys.indexOf(key) !== index || folders.has(`${key}/`))];
  if (clash)
    throw new Refusal("invalid_input", `${quoted(clash.path)} is there twice.`, `${quoted(clash.path)} 出现了两次。`);
}

async function readOne(bytes: Uint8Array, folder: string, members: Placed[], known: string[]): Promise<Found> {
  const manifest = await readManifest(decodeText(bytes), folder, known);
  const left = members.filter(({ kind, place }) => kind === "submodule" || IS_SECRET.test(place));
  const remarks = left
    .slice(0, 5)
    .map(({ place }) => words(`${quoted(place)} is left out.`, `没有包含 ${quoted(place)}。`));
  return {
    ...manifest,
    remarks: [...manifest.remarks, ...remarks],
    files: members.filter((member) => !left.includes(member)),
  };
}

/** The skills of a bundle, wherever in it they lie. It reads only their SKILL.md. */
export async function findSkills(bundle: Bundle, known: string[]): Promise<{ found: Found[]; unfit: Unfit[] }> {
  if (bundle.entries.length > MOST_ENTRIES) throw tooManyEntries();
  const entries = bundle.entries.map(placed).filter(({ place }) => !isClutter(place));
  const groups = [...grouped(entries)].sort(([a], [b]) => a.length - b.length || (a < b ? -1 : 1));
  if (groups.length === 0) {
    const link = entries.find(({ kind }) => kind === "link");
    const [en, zh] = link
      ? [` Links such as ${quoted(link.path)} are not followed.`, `不会跟随 ${quoted(link.path)} 这样的链接。`]
      : ["", ""];
    throw new Refusal("invalid_input", `There is no ${MANIFEST} in it.${en}`, `里面没有 ${MANIFEST}。${zh}`);
  }
  if (groups.length > MOST_FOUND)
    throw new Refusal(
      "too_large",
      `It holds more than ${MOST_FOUND} skills. Give the folder of those that you want.`,
      `里面的技能超过了 ${MOST_FOUND} 个，请只提供需要的那个文件夹。`,
    );

  const [found, unfit]: [Found[], Unfit[]] = [[], []];
  const fail = ({ path }: Entry, refusal: unknown): void => {
    if (!isRefusal(refusal)) throw refusal;
    unfit.push({ path, refusal });
  };
  const sound: { root: string; manifest: Placed; members: Placed[] }[] = [];
  for (const [root, members] of groups) {
    const manifest = members.find(({ place }) => IS_MANIFEST.test(place) && !place.includes("/")) as Placed;
    try {
      checkFiles(members);
      if (manifest.size > LARGEST_MANIFEST)
        throw new Refusal(
          "too_large",
          `It is over the limit of ${LARGEST_MANIFEST / 1024} KB. Move detail to files beside it.`,
          `超过了 ${LARGEST_MANIFEST / 1024} KB 的上限，请把细节移到旁边的文件里。`,
        );
      sound.push({ root, manifest, members: members.filter((member) => member !== manifest) });
    } catch (error) {
      fail(manifest, error);
    }
  }
  const contents = await bundle.read(sound.map(({ manifest }) => manifest));
  for (const [index, { root, manifest, members }] of sound.entries()) {
    try {
      const skill = await readOne(contents[index] as Uint8Array, posix.basename(root) || bundle.name, members, known);
      // Repositories keep copies for several agents, as in .claude/skills and .agents/skills.
      const twin = found.find(({ name }) => name === skill.name);
      if (!twin) found.push(skill);
      else if (twin.text !== skill.text)
        throw new Refusal(
          "conflict",
          `Another one here is also named ${skill.name}.`,
          `这里已有另一个名为 ${skill.name} 的技能。`,
        );
    } catch (error) {
      fail(manifest, error);
    }
  }
  return { found: found.sort((a, b) => (a.name < b.name ? -1 : 1)), unfit };
}

/** A shell takes a byte order mark or a carriage return for part of a command. */
export function runnable(place: string, bytes: Uint8Array): Uint8Array {
  const head = Buffer.from(bytes.subarray(0, 5)).toString("latin1");
  if (!(/\.(ba|z)?sh$/i.test(place) || /^(\xef\xbb\xbf)?#!/.test(head)) || bytes.includes(0)) return bytes;
  return Buffer.from(decodeText(bytes).replaceAll("\r\n", "\n"));
}
