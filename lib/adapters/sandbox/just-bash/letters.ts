import { z } from "zod";

// What the server and just-bash's process say to each other. Paths are relative to the working folder,
// but for those of skills.

export const Work = z.object({
  text: z.string(),
  writable: z.boolean(),
  mounts: z.array(z.object({ name: z.string(), writable: z.boolean() })),
  network: z.boolean(),
  skills: z.boolean(),
});
export type Work = z.infer<typeof Work>;

const Bytes: z.ZodType<Uint8Array> = z.instanceof(Uint8Array);

export const Request = z.discriminatedUnion("do", [
  z.object({ do: z.enum(["list", "read"]), path: z.string() }),
  z.object({
    do: z.literal("fetch"),
    url: z.string(),
    method: z.string(),
    headers: z.array(z.tuple([z.string(), z.string()])),
    body: z.union([z.string(), Bytes]).optional(),
    follow: z.boolean(),
  }),
]);
export type Request = z.infer<typeof Request>;

export const Listing = z.array(z.object({ path: z.string(), size: z.number(), modifiedAt: z.date() }));

/** `content` is null for what is removed. */
const Change = z.object({ path: z.string(), content: Bytes.nullable() });
export type Change = z.infer<typeof Change>;

export const Result = z.object({ code: z.int(), output: Bytes, changes: z.array(Change) });
export type Result = z.infer<typeof Result>;
