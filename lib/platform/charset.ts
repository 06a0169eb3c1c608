import { analyse } from "chardet";
import { breathe, SLICE } from "./slices";

export type CharsetHints = {
  /** A charset's name, or a whole Content-Type header. */
  declared?: string | null;
  /** Look for a meta tag or an XML declaration too. */
  html?: boolean;
};

const SAMPLE_BYTES = 16_384;
const BOMS: [string, number[]][] = [
  ["utf-8", [0xef, 0xbb, 0xbf]],
  ["utf-16le", [0xff, 0xfe]],
  ["utf-16be", [0xfe, 0xff]],
  ["gb18030", [0x84, 0x31, 0x95, 0x33]],
];
/** Servers send this by default whatever the file holds, so it is only a last resort. */
const WESTERN = "windows-1252";
const WESTERN_C1 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";
/** The lead bytes and lowest trail byte of each charset's everyday characters. The first wins a tie. */
const EVERYDAY: Record<string, (lead: number, trail: number) => boolean> = {
  gb18030: (lead, trail) => trail >= 0xa1 && ((lead >= 0xa1 && lead <= 0xa3) || (lead >= 0xb0 && lead <= 0xd7)),
  big5: (lead) => lead >= 0xa1 && lead <= 0xc6,
  shift_jis: (lead) => (lead >= 0x81 && lead <= 0x83) || (lead >= 0x88 && lead <= 0x98),
  "euc-jp": (lead, trail) => trail >= 0xa1 && ((lead >= 0xa1 && lead <= 0xa5) || (lead >= 0xb0 && lead <= 0xcf)),
};

function encodingOf(label: string | null | undefined): string | null {
  if (!label) return null;
  try {
    const { encoding } = new TextDecoder((/charset\s*=\s*["']?([\w:.-]+)/i.exec(label)?.[1] ?? label).trim());
    return encoding === "gbk" ? "gb18030" : encoding;
  } catch {
    return null;
  }
}

/** Some releases of Node read windows-1252 as Latin-1, and so lose € and curly quotes. */
function mended(text: string, encoding: string): string {
  return encoding === WESTERN ? text.replace(/[\x80-\x9f]/g, (c) => WESTERN_C1.charAt(c.charCodeAt(0) - 0x80)) : text;
}

function decode(bytes: Uint8Array, encoding: string): string {
  return mended(new TextDecoder(encoding).decode(bytes), encoding);
}

function inMarkup(bytes: Uint8Array): string | null {
  const head = decode(bytes.subarray(0, SAMPLE_BYTES), WESTERN);
  const found = /<(?:meta\s[^<>]{0,300}?charset|\?xml\s[^<>]{0,50}?encoding)\s*=\s*["']?([\w:.-]+)/i.exec(head);
  const encoding = encodingOf(found?.[1]);
  return encoding?.startsWith("utf-16") ? null : encoding;
}

/** Without a BOM, UTF-16 shows as NUL bytes that keep to one side of each pair. */
function bareUtf16(bytes: Uint8Array): string | null {
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  const nuls = (side: number): number => sample.filter((byte, at) => byte === 0 && at % 2 === side).length;
  if (bytes.length % 2 === 1 || !sample.includes(0)) return null;
  const [even, odd] = [nuls(0), nuls(1)];
  if (Math.max(even, odd) < Math.max(2, sample.length / 20, Math.min(even, odd) * 4)) return null;
  return odd > even ? "utf-16le" : "utf-16be";
}

/** A few broken characters, as from a cut, do not make it another charset. */
function fits(sample: Uint8Array, encoding: string): boolean {
  const text = new TextDecoder(encoding).decode(sample, { stream: sample.length === SAMPLE_BYTES });
  const wide = text.replace(/\p{ASCII}+/gu, "");
  return (wide.split("\uFFFD").length - 1) * 10 <= wide.length;
}

function everydayShare(sample: Uint8Array, everyday: (lead: number, trail: number) => boolean): number {
  let [pairs, hits] = [0, 0];
  for (let at = 0; at < sample.length; at++) {
    const lead = sample[at] ?? 0;
    if (lead < 0x80) continue;
    pairs++;
    if (everyday(lead, sample[++at] ?? 0)) hits++;
  }
  return hits / pairs;
}

/** chardet needs a few lines to be right, so short text is judged by its share of everyday characters. */
function guess(sample: Uint8Array): string {
  const [best] = analyse(sample);
  const detected = encodingOf(best?.name);
  const wide = detected !== null && (detected in EVERYDAY || detected === "euc-kr");
  if (wide && (best?.confidence ?? 0) >= 80 && fits(sample, detected)) return detected;
  const latin = decode(sample, WESTERN);
  const high = latin.replace(/\p{ASCII}+/gu, "").length;
  const alone = latin.match(/(?<!\P{ASCII})\P{ASCII}(?!\P{ASCII})/gu)?.length ?? 0;
  // Accents and symbols stand alone among ASCII letters; two-byte characters come in runs.
  if (alone * 2 > high) return WESTERN;
  const [likeliest] = Object.entries(EVERYDAY)
    .filter(([encoding]) => fits(sample, encoding))
    .map(([encoding, everyday]) => ({ encoding, share: everydayShare(sample, everyday) }))
    .sort((a, b) => b.share - a.share);
  if (likeliest && likeliest.share >= 0.6) return likeliest.encoding;
  if (detected && !wide && !detected.startsWith("utf") && high >= 40) return detected;
  return fits(sample, "gb18030") ? "gb18030" : WESTERN;
}

function detect(bytes: Uint8Array, { declared, html }: CharsetHints): string {
  const marked = BOMS.find(([, bom]) => bom.every((byte, at) => bytes[at] === byte))?.[0] ?? bareUtf16(bytes);
  if (marked) return marked;
  const labels = [encodingOf(declared), html ? inMarkup(bytes) : null].filter((label) => label !== null);
  const first = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
    .toString("latin1")
    .search(/[\x80-\xff]/);
  if (first < 0 || labels[0]?.startsWith("utf-16")) return labels[0] ?? "utf-8";
  const start = Math.max(0, first - 100);
  const sample = bytes.subarray(start, start + SAMPLE_BYTES);
  const utf8 = fits(sample, "utf-8");
  // A page that was saved again as UTF-8 keeps its old label. Other charsets pass for UTF-8 only in a word or two.
  if (utf8 && sample.filter((byte) => byte >= 0x80).length >= 16) return "utf-8";
  const label = labels.find((encoding) => encoding !== WESTERN && fits(sample, encoding));
  return label ?? (utf8 ? "utf-8" : guess(sample));
}

/** Text in any common charset: by its BOM, header or meta tag where they fit the bytes, else by the bytes alone. */
export function decodeText(bytes: Uint8Array, hints: CharsetHints = {}): string {
  return decode(bytes, detect(bytes, hints)).replace(/^\uFEFF/, "");
}

/** `decodeText` for what may be many megabytes. */
export async function decodeInSlices(bytes: Uint8Array, hints: CharsetHints = {}): Promise<string> {
  const encoding = detect(bytes, hints);
  const decoder = new TextDecoder(encoding);
  let text = "";
  for (let at = 0; at < bytes.length; at += SLICE) {
    const stream = at + SLICE < bytes.length;
    text += mended(decoder.decode(bytes.subarray(at, at + SLICE), { stream }), encoding);
    if (stream) await breathe();
  }
  return text.replace(/^\uFEFF/, "");
}
