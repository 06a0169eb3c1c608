import { z } from "zod";
import { defineTool, type Tool } from "@/lib/core/runs/tool";
import { Refusal } from "@/lib/platform/errors";
import { inside, quoted } from "@/lib/platform/files/paths";
import { LARGEST_FILE, sizeInWords } from "./limits";
import { FORMULAS_NOTE, isSpreadsheet, needsBom, withoutFormulas } from "./spreadsheet";

/** Text under one of these names is a file that no program opens. */
const NOT_TEXT = /\.(pdf|docx|xlsx|pptx|zip|png|jpe?g|gif|webp)$/i;

export function checkSize(bytes: Uint8Array): void {
  if (bytes.length <= LARGEST_FILE) return;
  throw new Refusal(
    "too_large",
    `The file would be over the limit of ${sizeInWords(LARGEST_FILE)}. Split it.`,
    `文件会超过 ${sizeInWords(LARGEST_FILE)} 的上限。`,
  );
}

export const fileWrite: Tool = defineTool({
  name: "file_write",
  description: "Create or replace a text file in your folder. Name it in your reply or result to deliver it.",
  effect: "write",
  input: z.object({ path: z.string().min(1), content: z.string() }),
  risk: ({ path }) => ({ path, target: inside("", path) }),
  action: ({ path, content }) => `file_write ${inside("", path)}\n\n${content}`,
  async run({ path, content }, { ctx, folder }) {
    const place = inside(folder, path);
    if (place === folder || path.endsWith("/")) {
      throw new Refusal(
        "invalid_input",
        `${quoted(path)} is a folder. Name a file; its folders are made for it.`,
        `${quoted(path)} 是文件夹，不是文件。`,
      );
    }
    if (NOT_TEXT.test(place)) {
      throw new Refusal(
        "invalid_input",
        `${quoted(path)} would not open: only text is written, such as .md or .csv. Use document_write for .docx and .xlsx, or chart_write for a chart.`,
        `这个工具只能写文本，写出的 ${quoted(path)} 会打不开。`,
      );
    }
    const given = content.replace(/^\uFEFF/, "");
    const text = isSpreadsheet(place) ? await withoutFormulas(given) : given;
    const bytes = Buffer.from(given !== content || needsBom(place, text) ? `\uFEFF${text}` : text);
    checkSize(bytes);
    await ctx.files.write(place, bytes);
    return `Wrote ${inside("", path)} (${sizeInWords(bytes.length)}).${text === given ? "" : FORMULAS_NOTE}`;
  },
});
