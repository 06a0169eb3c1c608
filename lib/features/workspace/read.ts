import { z } from "zod";
import { containerOf } from "@/lib/adapters/documents/container";
import { excerptOf, fitting } from "@/lib/adapters/documents/excerpt";
import { readDocument } from "@/lib/adapters/documents/read";
import { defineTool, type Tool, type ToolOutput, type ToolResult } from "@/lib/core/runs/tool";
import { Refusal } from "@/lib/platform/errors";
import { inside, quoted } from "@/lib/platform/files/paths";
import { isImage } from "@/lib/platform/files/types";
import { LARGEST_IMAGE, sizeInWords } from "./limits";
import { withFile } from "./opened";
import { Range } from "./range";
import { requireText, signatureOf, withPlainBreaks } from "./text-file";

/** A provider refuses the whole request over a picture that is none. */
const IMAGE_SIGNATURE = /^(\x89PNG|\xff\xd8\xff|GIF8|RIFF.{4}WEBP)/s;
/** Text under these names has cells, which a range can pick. */
const TABLE_NAME = /\.([ct]sv|xlsx?)$/i;

function goOn(end: number, length: number): string {
  return `\n[${length - end} more characters. To go on, call file_read with offset ${end}.]`;
}

/** At most `room` characters with its note. */
function pageOf(text: string, offset: number, room: number): string {
  if (text.length - offset <= room) return text.slice(offset);
  const longestNote = goOn(0, text.length).length + String(text.length).length;
  const page = fitting(text, offset, text.length, room - longestNote);
  return page + goOn(offset + page.length, text.length);
}

function imageResult(path: string, bytes: Uint8Array): ToolResult {
  const about = `${quoted(path)} is an image of ${sizeInWords(bytes.length)}`;
  if (bytes.length <= LARGEST_IMAGE) return { text: `${about}.`, images: [inside("", path)], untrusted: true };
  throw new Refusal(
    "too_large",
    `${about}, over the limit of ${sizeInWords(LARGEST_IMAGE)}. Ask for a smaller one.`,
    `图片超过了 ${sizeInWords(LARGEST_IMAGE)} 的上限。`,
  );
}

export const fileRead: Tool = defineTool({
  name: "file_read",
  description: "Read a text, image, PDF or Office file.",
  effect: "read",
  input: z.object({
    path: z.string().min(1),
    range: Range.describe("Pages 3-5, or Sheet!A1:F50"),
    offset: z.int().min(0).optional().describe("In characters"),
  }),
  risk: ({ path }) => ({ path }),
  run: ({ path, range, offset = 0 }, call) =>
    withFile<ToolOutput>(call, path, async (file) => {
      const { bytes } = file;
      if (isImage(path) && IMAGE_SIGNATURE.test(signatureOf(bytes))) return imageResult(path, bytes);
      if (containerOf(bytes) || (range && TABLE_NAME.test(path))) {
        const document = await readDocument(call.ctx, file, range, call.signal);
        return { text: excerptOf(document, { range, offset }, call.room, "file_read"), untrusted: true };
      }
      file.text ??= await withPlainBreaks(await requireText(path, bytes));
      const { text } = file;
      if (text === "") return "The file is empty.";
      if (offset >= text.length) {
        throw new Refusal(
          "invalid_input",
          `offset: the file has only ${text.length} characters. Use a smaller one.`,
          "要读的位置超出了文件末尾。",
        );
      }
      const note = range ? "[A text file has no pages, so range was not used.]\n" : "";
      return { text: note + pageOf(text, offset, call.room - note.length), untrusted: true };
    }),
});
