import { z } from "zod";
import { defineTool, type Tool, type ToolCall } from "@/lib/core/runs/tool";
import { Refusal } from "@/lib/platform/errors";
import { inside, quoted } from "@/lib/platform/files/paths";
import { digest, dropNote, readNote, writeNote } from "./edit-notes";
import { FORMULAS_NOTE, isSpreadsheet, needsBom, withoutFormulas } from "./spreadsheet";
import { canEncode, encodeText, encodingOf, requireFile, requireText, withPlainBreaks } from "./text-file";
import { checkSize } from "./write";

const Edit = z.object({ path: z.string().min(1), oldText: z.string().min(1), newText: z.string() });
type Edit = z.infer<typeof Edit>;

/** Where a position in the text with plain breaks lies in the text as it is stored. */
function storedIndex(text: string, plainIndex: number): number {
  let index = plainIndex;
  for (let at = text.indexOf("\r\n"); at >= 0 && at < index; at = text.indexOf("\r\n", at + 2)) index++;
  return index;
}

async function findOnce(text: string, { path, oldText }: Edit): Promise<[from: number, to: number]> {
  const [plain, typed] = [await withPlainBreaks(text), await withPlainBreaks(oldText)];
  // Text from a Mac may keep accents apart from their letters, which a model cannot see.
  const wanted = plain.includes(typed) ? typed : typed.normalize("NFD");
  const at = plain.indexOf(wanted);
  if (at < 0) {
    throw new Refusal(
      "not_found",
      `oldText is not in ${quoted(path)}. Call file_read and copy it exactly, spaces too.`,
      `${quoted(path)} 里没有找到要替换的文字。`,
    );
  }
  if (plain.includes(wanted, at + 1)) {
    throw new Refusal(
      "conflict",
      `oldText is in ${quoted(path)} more than once. Include more of the text around it.`,
      `要替换的文字在 ${quoted(path)} 里出现了不止一次。`,
    );
  }
  return [storedIndex(text, at), storedIndex(text, at + wanted.length)];
}

/** Every byte outside the replaced text stays as it was, unless the charset cannot hold the new text. */
async function edited(bytes: Uint8Array, edit: Edit): Promise<{ content: Uint8Array; result: string }> {
  const path = inside("", edit.path);
  const text = await requireText(path, bytes);
  const encoding = await encodingOf(bytes, text);
  if (!encoding) {
    throw new Refusal(
      "invalid_input",
      `${quoted(path)} has damaged bytes or a rare charset, so an edit could lose text. Use file_write to make a new file.`,
      `${quoted(path)} 已损坏或使用了少见的编码，修改可能丢失内容。`,
    );
  }
  const [from, to] = await findOnce(text, edit);
  const lineBreak = (/\r\n?|\n/.exec(text.slice(from)) ?? /\r\n?|\n/.exec(text))?.[0] ?? "\n";
  const added = (await withPlainBreaks(edit.newText)).replaceAll("\n", lineBreak);
  const joined = text.slice(0, from) + added + text.slice(to);
  const next = isSpreadsheet(path) ? await withoutFormulas(joined, from, from + added.length) : joined;

  const fits = canEncode(added, encoding);
  const firstWide = encoding.charset === "utf-8" && needsBom(path, added) && !needsBom(path, text);
  const content = await encodeText(next, fits && !firstWide ? encoding : { charset: "utf-8", bom: true });
  const recoded = fits ? "" : ` It is now UTF-8, since ${encoding.charset} cannot hold the new text.`;
  return { content, result: `Edited ${path}.${recoded}${next === joined ? "" : FORMULAS_NOTE}` };
}

async function editOnce(edit: Edit, { ctx, user, folder, stepId, signal }: ToolCall): Promise<string> {
  const place = inside(folder, edit.path);
  const note = await readNote(ctx, stepId);
  for (;;) {
    const bytes = await requireFile(ctx.files, place, edit.path);
    const before = digest(bytes);
    if (note?.after === before) return note.result;
    if (note && note.before !== before) {
      return `This edit was interrupted, and ${quoted(edit.path)} has changed since. Call file_read to see if it was made.`;
    }
    const { content, result } = await edited(bytes, edit);
    checkSize(content);
    signal.throwIfAborted();
    await writeNote(ctx, stepId, { before, after: digest(content), result, userId: user.id });
    // If another run has changed the file meanwhile, the edit is made again on what that one wrote.
    if (await ctx.files.swap(place, bytes, content)) return result;
  }
}

export const fileEdit: Tool = defineTool({
  name: "file_edit",
  description: "Replace text in a file. oldText must match exactly, once.",
  effect: "write",
  onDemand: ["chat"],
  input: Edit,
  risk: ({ path }) => ({ path, target: inside("", path) }),
  async run(edit, call) {
    const result = await editOnce(edit, call);
    return async (tx) => {
      tx.afterCommit(() => dropNote(call.ctx, call.stepId));
      return result;
    };
  },
});
