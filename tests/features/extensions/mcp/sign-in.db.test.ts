import { expect, test } from "vitest";
import { findOwner } from "@/lib/core/accounts/users";
import { refreshMcpServer, updateMcpServer } from "@/lib/features/extensions/mcp/operations";
import { endMcpAccess, endMcpSignIn, startMcpSignIn } from "@/lib/features/extensions/mcp/sign-in";
import { perform } from "@/lib/platform/operation";
import { createResidents } from "@/lib/platform/residents";
import { text, tool } from "../../../fakes/mcp";
import { startProtected } from "../../../fakes/mcp-issuer";
import { call } from "../../../fakes/model";
import { closedAfter, SLOWLY, startMcp } from "../../../support/mcp";

async function start(env = {}) {
  const [w, oauth] = [await startMcp("embedded", { env }), await closedAfter(startProtected([tool("look")]))];
  const server = await w.add({ name: "notes", url: oauth.server.url });
  const { id } = server;
  const owner = await findOwner(w.ctx);
  const page = async () => new URL((await w.act(startMcpSignIn, { id })).url);
  /** What the issuer sends the browser back with. */
  const visit = async () =>
    new URL((await fetch(await page(), { redirect: "manual" })).headers.get("location")).searchParams;
  const back = (query: URLSearchParams, user = owner) => endMcpSignIn(w.ctx, user, query);
  return { w, oauth, server, id, owner, page, visit, back, signIn: async () => back(await visit()) };
}

test("a sign-in is renewed once however many need it, and one that has ended is put to the person once", async () => {
  const { w, oauth, server, id, owner, signIn } = await start();
  expect(server).toMatchObject({ state: "unauthorized", auth: "none" });
  expect(await signIn()).toBe(`/settings/mcp/${id}`);
  expect(await w.mark(server, "look")).toMatchObject({ state: "ready", auth: "oauth" });

  w.ctx.clock.sleepThrough(3_600_000);
  let states: string[] | undefined;
  const elsewhere = () => perform({ ...w.ctx, residents: createResidents() }, owner, refreshMcpServer, { id });
  void Promise.all([elsewhere(), elsewhere(), elsewhere()]).then((all) => (states = all.map(({ state }) => state)));
  await w.until(() => oauth.renewals > 0);
  expect(await w.ticking(() => states, SLOWLY)).toEqual(["ready", "ready", "ready"]);
  expect([oauth.renewals, oauth.reused]).toEqual([1, 0]);

  oauth.server.answer = () => text(`You sent ${oauth.server.requests.at(-1)?.headers.get("authorization")}`);
  oauth.access.clear();
  expect(await w.turn(call("mcp_notes_look"))).toEqual([expect.stringContaining("You sent Bearer {{secret:")]);
  expect([oauth.renewals, oauth.server.calls.length]).toEqual([2, 1]);

  oauth.access.clear();
  oauth.down = true;
  expect(await w.turn(call("mcp_notes_look"))).toEqual([expect.stringContaining("(server_error)")]);
  expect([(await w.server(server)).auth, await w.needs()]).toEqual(["oauth", []]);
  oauth.down = false;
  oauth.refresh.clear();
  const [ended, again] = await w.turn(call("mcp_notes_look"), call("mcp_notes_look"));
  expect([ended, again]).toEqual([
    expect.stringContaining("invalid_grant"),
    expect.stringContaining("Only the person can mend"),
  ]);
  expect(await w.needs()).toMatchObject([{ kind: "mcp_sign_in", link: { path: `/settings/mcp/${id}` } }]);
  await signIn();
  expect([await w.needs(), (await w.server(server)).tools[0]?.readOnly]).toEqual([[], true]);

  // Only the tool needs the wider scope, so listing the tools must not pass for mending it.
  const wider = {
    "www-authenticate": `Bearer error="insufficient_scope", scope="write", resource_metadata="${oauth.server.origin}/described"`,
  };
  oauth.server.answer = () => new Response(null, { status: 403, headers: wider });
  expect(await w.turn(call("mcp_notes_look"))).toEqual([expect.stringContaining("allows more")]);
  await w.answer(await w.need("mcp_sign_in"), 1);
  await w.ctx.residents.close();
  await w.turn(call("mcp_notes_look"));
  expect([(await w.server(server)).state, await w.needs()]).toEqual(["unauthorized", []]);
  await signIn();
  expect([...oauth.access.values()].at(-1)).toBe("read write");

  const kept = [
    await w.ctx.db.mcpServer.findMany(),
    await w.ctx.db.step.findMany(),
    await w.server(server),
    w.model.turns.map(({ body }) => body),
  ];
  expect(oauth.issued.filter((token) => JSON.stringify(kept).includes(token))).toEqual([]);
  expect(await w.act(endMcpAccess, { id })).toMatchObject({ state: "unauthorized", auth: "none" });
});

test("a sign-in is taken only once, in time, from its user and its issuer, and a bad issuer is named", async () => {
  const { w, oauth, server, id, owner, page, visit, back } = await start({
    ERRAND_PUBLIC_URL: "https://errand.example",
  });
  const query = await visit();
  const changed = (name: string, value: string) => new URLSearchParams({ ...Object.fromEntries(query), [name]: value });
  expect(await back(changed("state", `${id}.guess`))).toContain("signIn=expired");
  expect(await back(query, { ...owner, id: "lin" })).toBe("/settings/mcp?signIn=expired");
  await back(changed("iss", w.site.url));
  expect((await w.server(server)).problem?.text).toContain("not the issuer");
  expect(await back(query)).toContain("signIn=expired");
  const late = await visit();
  w.ctx.clock.sleepThrough(16 * 60_000);
  expect(await back(late)).toContain("signIn=expired");
  oauth.denies = true;
  expect(await back(await visit())).toContain("signIn=denied");
  expect(oauth.issued).toEqual([]);

  // The same fake under another name, for which the owner has not vouched.
  const unvouched = oauth.issuer.origin.replace("127.0.0.1", "localhost");
  const cases: [object, object, string][] = [
    [{}, { authorization_servers: [unvouched] }, "not a public address"],
    [{ registration_endpoint: `${unvouched}/register` }, {}, "not a public address"],
    [{}, { resource: w.site.url }, "another resource"],
    [{ issuer: w.site.url }, {}, "not the issuer"],
    [{ code_challenge_methods_supported: undefined }, {}, "PKCE"],
    [{ authorization_endpoint: "http://login.invalid/" }, {}, "not https"],
    [{ token_endpoint: 7 }, {}, "malformed"],
    [{ padding: "x".repeat(300_000) }, {}, "256 KB"],
    [{ registration_endpoint: undefined }, {}, "https://errand.example/api/auth/callback/mcp"],
  ];
  for (const [metadata, described, cause] of cases) {
    Object.assign(oauth, { metadata, described });
    await expect(page()).rejects.toThrow(cause);
  }
  for (const registration_endpoint of [`${oauth.issuer.origin}/refuses`, undefined]) {
    oauth.metadata = { registration_endpoint, client_id_metadata_document_supported: true };
    expect((await page()).searchParams.get("client_id")).toBe("https://errand.example/api/auth/mcp-client");
  }

  oauth.denies = false;
  oauth.clients.set("by-hand", ["https://errand.example/api/auth/callback/mcp"]);
  await w.act(updateMcpServer, { id, clientId: "by-hand" });
  await back(await visit());
  expect(await w.server(server)).toMatchObject({ state: "ready", auth: "oauth", clientId: "by-hand" });
  expect(await w.act(updateMcpServer, { id, url: `${oauth.server.url}/other` })).toMatchObject({
    auth: "none",
    clientId: null,
  });
});
