import { expect, test } from "vitest";
import { GET } from "@/app/api/v1/agents/[id]/files/[...path]/route";
import { POST } from "@/app/api/v1/agents/[id]/files/route";
import { shareCtx } from "@/lib/assembly/boot";
import { createToken } from "@/lib/core/accounts/tokens";
import { ensureFirstAgent } from "@/lib/core/agents/agents";
import { transact } from "@/lib/platform/db/transact";
import { perform } from "@/lib/platform/operation";
import { addUser } from "@/tests/core/accounts/support";
import { testCtx } from "@/tests/support/ctx";

const MB = 1024 * 1024;

async function setUp() {
  const ctx = await testCtx();
  shareCtx(ctx);
  async function person(name: string) {
    const user = await addUser(ctx, name);
    await transact(ctx, "inbound", (tx) => ensureFirstAgent(tx, user.id));
    const authorization = `Bearer ${(await perform(ctx, user, createToken, { name })).token}`;
    return {
      id: user.id,
      upload(fileName: string, body: BodyInit, { id = "assistant", headers = {} } = {}) {
        const url = `http://localhost/api/v1/agents/${id}/files?name=${encodeURIComponent(fileName)}`;
        const request = new Request(url, {
          method: "POST",
          body,
          duplex: "half",
          headers: { authorization, ...headers },
        });
        return POST(request, { params: Promise.resolve({ id }) });
      },
      get(path: string, query = "") {
        const request = new Request(`http://localhost/${query}`, { headers: { authorization } });
        return GET(request, { params: Promise.resolve({ id: "assistant", path: path.split("/") }) });
      },
    };
  }
  return { ctx, ann: await person("ann"), person };
}

test("an upload comes back to its user, and to no other", async () => {
  const { ann, person } = await setUp();
  const sent = await ann.upload("../报价 100%.txt", "你好");
  const file = await sent.json();
  expect([sent.status, file]).toEqual([
    201,
    { path: expect.stringMatching(/^uploads\/\w+\/报价 100%\.txt$/), size: 6 },
  ]);
  expect(await (await ann.get(file.path)).text()).toBe("你好");
  expect((await ann.get(file.path, "?download=1")).headers.get("content-disposition")).toMatch(/^attachment;/);

  const bob = await person("bob");
  expect((await bob.get(file.path)).status).toBe(404);
  expect((await bob.get(`../../${ann.id}/assistant/${file.path}`)).status).toBe(403);
});

test("a repeated Idempotency-Key stores one file, and a repeated name stores two", async () => {
  const { ctx, ann } = await setUp();
  const upload = async (headers = {}) => (await ann.upload("a.txt", "x", { headers })).json();
  expect(await upload({ "idempotency-key": "k" })).toEqual(await upload({ "idempotency-key": "k" }));
  await upload();
  expect((await upload({ "idempotency-key": "k".repeat(256) })).error.message).toMatch(/Idempotency-Key.*255/);
  expect(await ctx.files.list("")).toHaveLength(2);
});

test("25 MB is taken, and more is refused without reading to the end", async () => {
  const { ctx, ann } = await setUp();
  const silent = new ReadableStream();
  const endless = new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(MB)) });
  for (const refused of [
    await ann.upload("a", silent, { headers: { "content-length": String(25 * MB + 1) } }),
    await ann.upload("a", endless),
  ]) {
    expect([refused.status, (await refused.json()).error.message]).toEqual([413, expect.stringContaining("25 MB")]);
  }
  expect((await ann.upload("a", new Uint8Array(25 * MB))).status).toBe(201);
  expect(await ctx.files.list("")).toMatchObject([{ size: 25 * MB }]);
});

test("an upload needs a name and an agent of the caller's", async () => {
  const { ctx, ann } = await setUp();
  expect((await (await ann.upload(" ", "x")).json()).error.message).toMatch(/^name: /);
  expect((await ann.upload("a", "x", { id: "nobody" })).status).toBe(404);
  expect(await ctx.files.list("")).toEqual([]);
});
