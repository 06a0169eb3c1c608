import { Refusal } from "@/lib/platform/errors";

const MB = 1024 * 1024;
const JSON_LIMIT = MB;
const DEPTH_LIMIT = 64;

function tooLarge(limit: number): Refusal {
  const size = limit >= MB ? `${limit / MB} MB` : `${limit / 1024} KB`;
  return new Refusal("too_large", `The request body is over the limit of ${size}.`, `请求内容超过了 ${size} 的上限。`);
}

/** Stops reading as soon as the body is known to be over `limit` bytes. */
export async function readBody(request: Request, limit: number): Promise<Buffer<ArrayBuffer>> {
  if (Number(request.headers.get("content-length")) > limit) throw tooLarge(limit);
  if (!request.body) return Buffer.alloc(0);
  const reader = request.body.getReader();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for (;;) {
    const { done, value } = await reader.read().catch(() => {
      throw new Refusal("invalid_input", "The request body was cut off.", "请求内容不完整。");
    });
    if (done) return Buffer.concat(chunks);
    size += value.length;
    // The stream is left, not cancelled: cancelling closes the socket before the refusal is sent.
    if (size > limit) throw tooLarge(limit);
    chunks.push(value);
  }
}

/** Windows shells send UTF-16 with a BOM, or GBK on a Chinese system. */
function decode(bytes: Buffer): string {
  const encodings = bytes[0] === 0xff && bytes[1] === 0xfe ? ["utf-16le"] : ["utf-8", "gb18030"];
  for (const encoding of encodings) {
    try {
      return new TextDecoder(encoding, { fatal: true }).decode(bytes);
    } catch {
      // Not this one; try the next.
    }
  }
  return new TextDecoder().decode(bytes);
}

/** Looks at the text, so that nothing deep is ever built or walked. */
function nestsTooDeep(json: string): boolean {
  let depth = 0;
  let quoted = false;
  for (let at = 0; at < json.length; at++) {
    const char = json[at];
    if (char === '"') quoted = !quoted;
    else if (quoted) at += char === "\\" ? 1 : 0;
    else if (char === "]" || char === "}") depth--;
    else if ((char === "[" || char === "{") && ++depth > DEPTH_LIMIT) return true;
  }
  return false;
}

function parse(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    // The parser's own message quotes the body, which may hold a secret.
    throw new Refusal("invalid_input", "The request body is not valid JSON.", "请求内容不是有效的 JSON。");
  }
}

/** The body as a JSON object; an empty body is an empty object. */
export async function readJson(request: Request, limit: number = JSON_LIMIT): Promise<object> {
  const json = decode(await readBody(request, limit)).trim();
  if (json === "") return {};
  if (nestsTooDeep(json)) {
    throw new Refusal(
      "invalid_input",
      `The JSON is nested deeper than the limit of ${DEPTH_LIMIT} levels.`,
      `JSON 的嵌套超过了 ${DEPTH_LIMIT} 层的上限。`,
    );
  }
  const value = parse(json);
  if (typeof value === "object" && value !== null && !Array.isArray(value)) return value;
  throw new Refusal("invalid_input", "The request body must be a JSON object.", "请求内容必须是一个 JSON 对象。");
}
