import { z } from "zod";
import { defineTool, type Tool } from "@/lib/core/runs/tool";
import { Refusal } from "@/lib/platform/errors";
import { inside, quoted } from "@/lib/platform/files/paths";
import { isImage } from "@/lib/platform/files/types";
import { LARGEST_IMAGE, sizeInWords } from "./limits";
import { requireFile, requireText, signatureOf, withPlainBreaks } from "./text-file";

/** A provider refuses the whole request over a picture that is none. */
const IMAGE_SIGNATURE = /^(\x89PNG|\xff\xd8\xff|GIF8|RIFF.{4}WEBP)/s;

function goOn(end: number, length: number): string {
  return `\n[${length - end} more characters. To go on, call file_read with offset ${end}.]`;
}

/** At most `room` characters with its note, cut after a line unless that wastes half of it. */
function pageOf(text: string, offset: number, room: number): string {
  if (text.length - offset <= room) return text.slice(offset);
  const longestNote = goOn(0, text.length).length + String(text.length).length;
  const most = text.slice(offset, offset + Math.max(2, room - longestNote));
  const lines = most.slice(0, most.lastIndexOf("\n") + 1);
  const page = lines.length * 2 >= most.length ? lines : most.replace(/[\uD800-\uDBFF]$/, "");
  return page + goOn(offset + page.length, text.length);
}

export const fileRead: Tool = defineTool({
  name: "file_read",
  description: "Read a text file or image in your folder.",
  effect: "read",
  input: z.object({ path: z.string().min(1), offset: z.int().min(0).optional().describe("In characters") }),
  risk: ({ path }) => ({ path }),
  async run({ path, offset = 0 }, { ctx, folder, room }) {
    const bytes = await requireFile(ctx.files, inside(folder, path), path);
    if (isImage(path) && IMAGE_SIGNATURE.test(signatureOf(bytes))) {
      const about = `${quoted(path)} is an image of ${sizeInWords(bytes.length)}`;
      if (bytes.length <= LARGEST_IMAGE) return { text: `${about}.`, image: inside("", path), untrusted: true };
      throw new Refusal(
        "too_large",
        `${about}, over the limit of ${sizeInWords(LARGEST_IMAGE)}. Ask for a smaller one.`,
      );
    }
    const text = await withPlainBreaks(await requireText(path, bytes));
    if (text === "") return "The file is empty.";
    if (offset >= text.length) {
      throw new Refusal("invalid_input", `offset: the file has only ${text.length} characters. Use a smaller one.`);
    }
    return { text: pageOf(text, offset, room), untrusted: true };
  },
});
