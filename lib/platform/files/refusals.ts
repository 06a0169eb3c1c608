import { Refusal } from "../errors";
import { quoted } from "./paths";

// What every back end of the storage port refuses, in the same words.

function conflict(name: string, en: string, zh: string): Refusal {
  return new Refusal("conflict", `${quoted(name)} ${en} Use another name.`, `${quoted(name)} ${zh}请换一个名称。`);
}

export function isAFile(path: string): Refusal {
  return conflict(
    path.split("/").at(-1) ?? "",
    "is a file, so it cannot also be a folder.",
    "是文件，不能同时用作文件夹。",
  );
}

export function isAFolder(path: string): Refusal {
  return conflict(
    path.split("/").at(-1) ?? "",
    "is a folder, so it cannot also be a file.",
    "是文件夹，不能同时用作文件。",
  );
}

export function nothingNamed(): Refusal {
  return new Refusal("invalid_input", "Name what to remove.", "请指明要删除的内容。");
}
