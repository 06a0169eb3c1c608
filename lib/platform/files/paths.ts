import { Refusal } from "../errors";
import { clip } from "../text";

/** What ext4, APFS and NTFS all hold. */
const NAME_BYTES = 255;
/** Leaves room for the data folder within the 1,024 bytes that macOS allows. */
export const PATH_BYTES = 800;
const SAFE_NAME_BYTES = 200;

/** Windows opens a device for these, in any folder and with any extension. */
const DEVICE = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)/i;
const ABSOLUTE = /^(\/|~\/|[a-z]:(\/|$))/i;
/** Windows reads `:` as a stream, and drops a last dot or space. */
const NOT_ON_WINDOWS = /[<>:"|?*]|[. ]$/;

/** A path as it is quoted in a refusal. */
export function quoted(path: string): string {
  return JSON.stringify(clip(path, 120));
}

function invalid(path: string, en: string, zh: string): Refusal {
  return new Refusal("invalid_input", `${quoted(path)} ${en}`, `${quoted(path)} ${zh}`);
}

function outside(path: string): Refusal {
  return new Refusal(
    "forbidden",
    `${quoted(path)} is outside the working folder. Use a relative path such as notes/plan.md.`,
    `${quoted(path)} 不在工作文件夹内。请使用相对路径，例如 notes/plan.md。`,
  );
}

function checkName(name: string): void {
  if (Buffer.byteLength(name) > NAME_BYTES) {
    throw invalid(
      name,
      `is too long: a name holds ${NAME_BYTES} bytes at most. Use a shorter one.`,
      `太长：名称最多 ${NAME_BYTES} 字节。请换一个短一些的。`,
    );
  }
  if (/\p{Cc}/u.test(name) || !name.isWellFormed()) {
    throw invalid(name, "has a control character or a broken one. Leave it out.", "含有控制字符或残缺字符，请去掉。");
  }
  if (DEVICE.test(name) || /^[. ]+$/.test(name)) {
    throw invalid(name, "is a reserved name. Use another.", "是系统保留的名称，请换一个。");
  }
  if (process.platform === "win32" && NOT_ON_WINDOWS.test(name)) {
    throw invalid(
      name,
      'cannot be a name on Windows. Leave out < > : " | ? * and any last dot or space.',
      '不能用作 Windows 的文件名。请去掉 < > : " | ? * 以及末尾的点或空格。',
    );
  }
}

/**
 * The port's path for one that a model or a person gave, relative to `folder`. `.` is the folder itself.
 * Refuses whatever leaves the folder or cannot be stored.
 */
export function inside(folder: string, path: string): string {
  if (ABSOLUTE.test(path)) throw outside(path);
  if (path.includes("\\"))
    throw invalid(path, "has a backslash. Use / between folders.", "含有反斜杠，请用 / 分隔文件夹。");
  if (Buffer.byteLength(folder) + Buffer.byteLength(path) + (folder === "" ? 0 : 1) > PATH_BYTES) {
    throw invalid(
      path,
      "is too long for a path. Use shorter names or fewer folders.",
      "路径太长。请缩短名称或减少层级。",
    );
  }
  const names: string[] = [];
  for (const name of path.split("/")) {
    if (name === "..") {
      if (names.pop() === undefined) throw outside(path);
    } else if (name !== "" && name !== ".") {
      checkName(name);
      names.push(name);
    }
  }
  return (folder === "" ? names : [folder, ...names]).join("/");
}

/** Distinct ids stay distinct, also on a disk that ignores case. */
function folderName(id: string): string {
  const name = id.replace(/[^a-z0-9-]/g, (unit) => `_${unit.charCodeAt(0).toString(16)}_`);
  return name === "" || DEVICE.test(name) ? `${name}_` : name;
}

export function workspaceOf(userId: string, agentId: string): string {
  return `workspaces/${folderName(userId)}/${folderName(agentId)}`;
}

function firstBytes(text: string, bytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}

/** The nearest name that every system can store. It keeps the extension, and drops any folders. */
export function safeName(name: string): string {
  const last = name.split(/[\\/]/).findLast((part) => part !== "") ?? "";
  // Direction marks can disguise an extension.
  const plain = last
    .toWellFormed()
    .normalize("NFC")
    .replace(/[\p{Cc}\p{Bidi_Control}<>:"|?*]/gu, "_")
    .trim();
  const extension = /\.[a-z0-9]{1,10}$/i.exec(plain)?.[0] ?? "";
  const stem = firstBytes(plain.slice(0, plain.length - extension.length), SAFE_NAME_BYTES - extension.length);
  const safe = `${stem}${extension}`.replace(/[.\s]+$/, "") || "file";
  return DEVICE.test(safe) ? `_${safe}` : safe;
}
