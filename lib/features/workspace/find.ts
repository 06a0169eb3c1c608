import { z } from "zod";
import { defineTool, type Tool, type ToolCall } from "@/lib/core/runs/tool";
import { inside } from "@/lib/platform/files/paths";
import type { FileInfo } from "@/lib/platform/files/port";
import { slicesOf } from "@/lib/platform/slices";
import { clip } from "@/lib/platform/text";
import { LARGEST_FILE, MOST_SEARCHED, sizeInWords } from "./limits";
import { binaryKind, textOf, withPlainBreaks } from "./text-file";

const MOST_MATCHES = 100;
const EXCERPT_LENGTH = 200;
const NOTE_ROOM = 200;
const LONGEST_QUERY = 200;
/** A match can be longer than its query, as when accents are stored apart from their letters. */
const OVERLAP = 4 * LONGEST_QUERY;

/** The file at `path`, or those below it, with paths relative to the run's folder. */
async function filesAt({ ctx, folder }: ToolCall, path: string): Promise<FileInfo[]> {
  const [place, relative] = [inside(folder, path), inside("", path)];
  const file = await ctx.files.stat(place);
  if (file) return [{ ...file, path: relative }];
  const prefix = relative === "" ? "" : `${relative}/`;
  return (await ctx.files.list(place)).map((info) => ({ ...info, path: prefix + info.path }));
}

/** The first lines, as many as leave room for a note. */
function fitting(lines: string[], room: number): string[] {
  let used = NOTE_ROOM;
  return lines.filter((line) => {
    used += line.length + 1;
    return used <= room;
  });
}

function fileLine({ path, size }: FileInfo): string {
  return `${path} (${sizeInWords(size)})`;
}

/** One line for each folder just below `path`, so that a big one does not hide the rest. */
function overview(files: FileInfo[], path: string): string[] {
  const counts = new Map<string, number>();
  const loose: string[] = [];
  for (const file of files) {
    const folder = file.path.slice(0, file.path.indexOf("/", path.length + 1) + 1);
    if (folder === "") loose.push(fileLine(file));
    else counts.set(folder, (counts.get(folder) ?? 0) + 1);
  }
  return [...[...counts].map(([folder, count]) => `${folder} (${count} files)`), ...loose];
}

export const fileList: Tool = defineTool({
  name: "file_list",
  description: "List the files in your folder, or below a path in it.",
  effect: "read",
  onDemand: ["chat"],
  input: z.object({ path: z.string().optional() }),
  risk: ({ path }) => ({ path }),
  async run({ path = "" }, call) {
    const files = await filesAt(call, path);
    if (files.length === 0) return "No files there.";
    const all = fitting(files.map(fileLine), call.room);
    if (all.length === files.length) return { text: all.join("\n"), untrusted: true };
    const note = `[${files.length} files are too many to show. List one folder, or find a name with file_search.]`;
    return { text: [...fitting(overview(files, inside("", path)), call.room), note].join("\n"), untrusted: true };
  },
});

/** Ignores case, and the width of letters, digits and punctuation. */
function folded(text: string): string {
  return text.normalize("NFKC").toLowerCase();
}

/** Each gives the offset from which file_read shows it. */
async function* matchesIn(path: string, text: string, query: string): AsyncGenerator<string> {
  let [offset, number, matched] = [0, 1, 0];
  let carried = "";
  for await (const slice of slicesOf(text)) {
    const part = carried + slice;
    const found = folded(part).includes(query);
    const lines = part.split("\n");
    for (const line of lines) {
      const at = found && matched < number ? folded(line).indexOf(query) : -1;
      if (at >= 0) {
        // Folding can change a line's length, so the place in a long line is a near one.
        const start = line.length <= EXCERPT_LENGTH ? 0 : Math.max(0, Math.min(at, line.length) - EXCERPT_LENGTH / 2);
        const excerpt = clip(line.slice(start), EXCERPT_LENGTH).replace(/^[\uDC00-\uDFFF]/, "");
        yield `${path}:${number} (offset ${offset + start}): ${excerpt}`;
        matched = number;
      }
      offset += line.length + 1;
      number++;
    }
    // The last line goes on in the next slice, and a match may lie across the cut.
    carried = lines.at(-1)?.slice(-OVERLAP) ?? "";
    offset -= carried.length + 1;
    number--;
  }
}

async function search(call: ToolCall, files: FileInfo[], query: string): Promise<{ lines: string[]; unread: number }> {
  const lines = files.filter(({ path }) => folded(path).includes(query)).map(fileLine);
  let [read, spent, unread] = [0, 0, 0];
  for (const { path, size } of files) {
    call.signal.throwIfAborted();
    if (lines.length > MOST_MATCHES) break;
    const allowed = size <= LARGEST_FILE && spent + size <= MOST_SEARCHED.bytes && read < MOST_SEARCHED.files;
    // A file put there by hand may have a name that the port refuses.
    const bytes = allowed ? await call.ctx.files.read(`${call.folder}/${path}`).catch(() => null) : null;
    if (bytes) [read, spent] = [read + 1, spent + size];
    if (!bytes || binaryKind(path, bytes)) {
      unread++;
      continue;
    }
    for await (const line of matchesIn(path, await withPlainBreaks(await textOf(path, bytes)), query)) {
      if (lines.push(line) > MOST_MATCHES) break;
    }
  }
  return { lines, unread };
}

export const fileSearch: Tool = defineTool({
  name: "file_search",
  description: "Find literal text in your files and their names, ignoring case.",
  effect: "read",
  onDemand: ["chat"],
  input: z.object({
    query: z
      .string()
      .min(1)
      .max(LONGEST_QUERY)
      .refine((query) => !/[\r\n]/.test(query), "search for one line at a time"),
    path: z.string().optional(),
  }),
  risk: ({ path }) => ({ path }),
  async run({ query, path = "" }, call) {
    const files = await filesAt(call, path);
    if (files.length === 0) return "No files there.";
    const { lines, unread } = await search(call, files, folded(query));
    const shown = fitting(lines.slice(0, MOST_MATCHES), call.room);
    const notes = [
      lines.length === 0 && "No matches.",
      shown.length < lines.length && "[There are more matches. Narrow the query or the path.]",
      unread > 0 &&
        `[${unread} of ${files.length} files were not searched: not text, or past a limit. Try a narrower path.]`,
    ];
    return { text: [...shown, ...notes.filter(Boolean)].join("\n"), untrusted: shown.length > 0 };
  },
});
