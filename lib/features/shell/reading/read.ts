import { storedAt } from "@/lib/adapters/sandbox/place";
import { isRefusal } from "@/lib/platform/errors";
import type { Files } from "@/lib/platform/files/port";
import { bounded } from "./bounded";
import { type Reading, readScript } from "./script";
import type { Trait } from "./traits";

/** Some short inputs, such as a nested `$[`, keep the parser busy for ever. A child process would cost every command more than this. */
const READING_MS = 100;
const LETTERS_PER_MS = 200;
const MOST_FILES = 20;
const LARGEST_SCRIPT = 100_000;

type Place = Parameters<typeof storedAt>[0] & { files: Files; onHost: boolean };

async function textAt({ files, ...seen }: Place, path: string): Promise<string | null> {
  try {
    const place = storedAt(seen, path);
    const info = await files.stat(place);
    const bytes = info && info.size <= LARGEST_SCRIPT ? await files.read(place) : null;
    return bytes && !bytes.includes(0) ? new TextDecoder().decode(bytes) : null;
  } catch (error) {
    if (isRefusal(error)) return null;
    throw error;
  }
}

/** What a bash command may do, with the scripts of its folder and its skills that it runs. */
export async function traitsOf(command: string, place: Place): Promise<Set<Trait>> {
  const { parse } = await import("just-bash");
  const files = new Map<string, string | null>();
  const read = (): Reading => readScript(command, { parse, files, onHost: place.onHost });
  for (;;) {
    const letters = [command, ...files.values()].reduce((sum, text) => sum + (text?.length ?? 0), 0);
    const reading = await bounded(read, READING_MS + letters / LETTERS_PER_MS);
    if (!reading) break;
    if (reading.wanted.length === 0) return reading.traits;
    if (files.size + reading.wanted.length > MOST_FILES) break;
    for (const path of reading.wanted) files.set(path, await textAt(place, path));
  }
  return new Set(["unclear"]);
}
