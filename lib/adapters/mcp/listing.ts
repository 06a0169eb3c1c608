import { createHash } from "node:crypto";
import { z } from "zod";
import { fault, nestsTooDeeply, parseReply } from "./fault";
import { LIST_LENGTH, LIST_SECONDS, MOST_LISTED, MOST_PAGES, TOOL_LENGTH } from "./limits";
import type { Session } from "./session";

const Words = z.string().catch("");
const Name = z.string().min(1).max(256);

const ListedTool = z.object({
  name: Name,
  title: Words,
  description: Words,
  inputSchema: z.record(z.string(), z.unknown()).catch({}),
  annotations: z.object({ readOnlyHint: z.boolean() }).catch({ readOnlyHint: false }),
  execution: z.object({ taskSupport: z.string() }).optional().catch(undefined),
});

const Prompt = z.object({
  name: Name,
  description: Words,
  arguments: z.array(z.object({ name: Name, description: Words, required: z.boolean().catch(false) })).catch([]),
});
export type Prompt = z.infer<typeof Prompt>;

/** A template's address has `{…}` parts to fill in. */
const Resource = z
  .object({ uri: z.string().optional(), uriTemplate: z.string().optional(), name: Words, description: Words })
  .transform(({ uri, uriTemplate, ...rest }) => ({ uri: uri ?? uriTemplate ?? "", ...rest }));
export type Resource = z.infer<typeof Resource>;

export type RemoteTool = {
  name: string;
  description: string;
  schema: Record<string, unknown>;
  /** The server says that it only reads. */
  hint: boolean;
  digest: string;
};

/** A tool that cannot be offered. "task" is one that runs only as a task of the protocol's. */
export const Skipped = z.object({ name: z.string(), why: z.enum(["malformed", "large", "twice", "task"]) });
export type Skipped = z.infer<typeof Skipped>;

export type Listing = { tools: RemoteTool[]; skipped: Skipped[] };

/** Every page of a list. With `more`, it stopped at a limit. */
async function listAll(
  session: Session,
  method: string,
  field: string,
  signal?: AbortSignal,
): Promise<{ items: unknown[]; more: boolean }> {
  const Page = z.object({ [field]: z.array(z.unknown()) });
  const items: unknown[] = [];
  let [cursor, length]: [unknown, number] = [undefined, 0];
  for (let page = 0; page < MOST_PAGES && items.length <= MOST_LISTED && length <= LIST_LENGTH; page++) {
    const answered = await session.send(
      { method, params: cursor ? { cursor } : {} },
      { seconds: LIST_SECONDS, signal },
    );
    if ("error" in answered) {
      const { code, message: quote } = answered.error;
      throw fault(
        { kind: "refused", sent: false, quote },
        `${method} failed with error ${code}.`,
        `${method} 返回了错误 ${code}。`,
      );
    }
    const { [field]: given, nextCursor } = Object(answered.result);
    // One item that nests too deeply must not cost the others.
    const shallow = Array.isArray(given)
      ? given.map((item) => (nestsTooDeeply([[item]]) ? { deep: String(item?.name) } : item))
      : given;
    const found = parseReply(Page, { [field]: shallow })[field] ?? [];
    items.push(...found.slice(0, MOST_LISTED + 1));
    length += JSON.stringify(found).length;
    cursor = nextCursor;
    if (typeof cursor !== "string" || !cursor)
      return { items, more: items.length > MOST_LISTED || length > LIST_LENGTH };
  }
  return { items, more: true };
}

/** The same whatever the order of its keys. */
export function digestOf(value: unknown): string {
  const sorted = (_key: string, item: unknown): unknown =>
    typeof item === "object" && item !== null && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item;
  return createHash("sha256").update(JSON.stringify(value, sorted)).digest("hex").slice(0, 32);
}

export async function listTools(session: Session, signal?: AbortSignal): Promise<Listing> {
  const listing: Listing = { tools: [], skipped: [] };
  if (!session.offers.tools) return listing;
  const { items, more } = await listAll(session, "tools/list", "tools", signal);
  if (more)
    throw fault(
      { kind: "refused", sent: false },
      `The server's list of tools is past the limit of ${MOST_LISTED} tools, ${MOST_PAGES} pages or 4 MB.`,
      `服务器的工具列表超过了上限（${MOST_LISTED} 个工具、${MOST_PAGES} 页或 4 MB）。`,
    );
  const seen = new Set<string>();
  for (const item of items) {
    const { data: tool } = ListedTool.safeParse(item);
    // `_meta` and icons say nothing of what it does, and may differ each time.
    const { _meta, icons: _icons, deep, ...said } = Object(item);
    const skip = (why: Skipped["why"]): number => listing.skipped.push({ name: tool?.name ?? deep ?? "?", why });
    if (!tool) skip(typeof deep === "string" ? "large" : "malformed");
    else if (JSON.stringify(said).length > TOOL_LENGTH) skip("large");
    else if (seen.has(tool.name)) skip("twice");
    else if (tool.execution?.taskSupport === "required") skip("task");
    else {
      const { name, title, description, inputSchema: schema, annotations } = tool;
      seen.add(name);
      listing.tools.push({
        name,
        description: description || title,
        schema,
        hint: annotations.readOnlyHint,
        digest: digestOf(said),
      });
    }
  }
  return listing;
}

const wellFormed = <T>(schema: z.ZodType<T>, items: unknown[]): T[] =>
  items.flatMap((item) => schema.safeParse(item).data ?? []);

export async function listPrompts(session: Session, signal?: AbortSignal): Promise<Prompt[]> {
  return wellFormed(Prompt, (await listAll(session, "prompts/list", "prompts", signal)).items);
}

export async function listResources(session: Session, signal?: AbortSignal): Promise<Resource[]> {
  const { items } = await listAll(session, "resources/list", "resources", signal);
  // Many servers that have resources do not know this method.
  const templates = await listAll(session, "resources/templates/list", "resourceTemplates", signal).catch(() => null);
  return wellFormed(Resource, [...(templates?.items ?? []), ...items]).filter(({ uri }) => uri);
}
