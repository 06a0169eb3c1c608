import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { inputRequired } from "@modelcontextprotocol/server";
import { expect, test } from "@playwright/test";
import { z } from "zod";
import { buildLauncher } from "@/lib/cli/setup/build.mjs";
import { createUser } from "@/lib/core/accounts/users";
import { ensureFirstAgent } from "@/lib/core/agents/agents";
import { systemClock } from "@/lib/platform/clock";
import type { Tx } from "@/lib/platform/ctx";
import { lockEmbedded, openEmbedded } from "@/lib/platform/db/embedded";
import { type Stage, startStage } from "../tests/demo/stage";
import { type FakeGitHub, startGitHub } from "../tests/fakes/github";
import { startModern } from "../tests/fakes/mcp";
import { call, report, say, stall } from "../tests/fakes/model";
import { prepare, sourceFor } from "../tests/support/github";
import { ics, meeting } from "../tests/support/ics";
import { findRoutes, pathOf, type Route } from "../tests/support/routes";
import { skillText } from "../tests/support/skills";
import { isApi, templateOf } from "../tests/tools/openapi/paths";

/** All that answers without a user. */
const PUBLIC = [
  "/sign-in",
  "/claim",
  "claimAction",
  "/join",
  "joinAction",
  "/reset",
  "resetPasswordAction",
  "/enter",
  "/health",
  "/not-ready",
  "/api/auth/[...nextauth]",
  "signInWithAction",
  "/api/auth/callback/github",
  "/api/auth/callback/oidc",
  "/api/auth/callback/mcp",
  // Names Errand to an MCP server's issuer.
  "/api/auth/mcp-client",
  // Signed by Inngest.
  "/api/inngest",
  // Verified by the channel's adapter, or by the source's kind.
  "/webhooks/[kind]/[id]",
  // Tells only that this server was reached.
  "/webhooks/check/self",
  // Its address is its secret.
  "/feeds/[file]",
  // Only ever a 404.
  "/api/v1/[[...unknown]]",
];

/** In every text of the owner's, and in no request of anyone else: a folder's name has it only in lower case. */
const PRIVATE = "WALNUT7731";
const GUEST = { name: "guest", password: "another horse battery" };
/** A secret's value, which not even its owner is shown. */
const SEALED = "sealed-4410";
const FOLDER = resolve("docs");
const MB = 1024 * 1024;
/** Never due while the walk compares what the owner sees. */
const FAR_OFF = { type: "once", in: "30 days" };

type Caller = Record<string, string>;
type Listed = { data: { id: string }[] };

const routes = findRoutes();
const nobody: Caller = {};
let owner: Caller;
let guest: Caller;
let stage: Stage;
let github: FakeGitHub;
let mcp: Awaited<ReturnType<typeof startModern>>;
let owned: Awaited<ReturnType<typeof makeOwnersThings>>;
let before: string[];

function send(caller: Caller, method: string, path: string, body?: BodyInit) {
  const { url } = stage.server;
  return fetch(url + path, { method, body, headers: { origin: url, ...caller }, redirect: "manual" });
}

/** Collects a stream's text until it is closed. */
function listen(response: Response) {
  const closing = new AbortController();
  const heard = { text: "", close: () => closing.abort() };
  const sink = new WritableStream<string>({
    write(text) {
      heard.text += text;
    },
  });
  response.body?.pipeThrough(new TextDecoderStream()).pipeTo(sink, closing).catch(heard.close);
  return heard;
}

async function textOf(response: Response) {
  if (!response.headers.get("content-type")?.includes("event-stream")) return response.text();
  await response.body?.cancel();
  return "";
}

async function addGuest() {
  await stage.server.kill("SIGTERM");
  const scope = { clock: systemClock(), log: console } as unknown as Tx;
  const { db, close } = await openEmbedded(await lockEmbedded(stage.server.dataDir), scope);
  const tx = { ...scope, db };
  await ensureFirstAgent(tx, (await createUser(tx, GUEST)).id);
  await close();
  await stage.server.restart();
}

async function signIn(credentials: typeof GUEST): Promise<Caller> {
  const cookiesOf = ({ headers }: Response) => ({
    cookie: headers
      .getSetCookie()
      .map((cookie) => cookie.split(";")[0])
      .join("; "),
  });
  const csrf = await send(nobody, "GET", "/api/auth/csrf");
  const form = new URLSearchParams({ ...credentials, ...(await csrf.json()) });
  return cookiesOf(await send(cookiesOf(csrf), "POST", "/api/auth/callback/credentials", form));
}

async function makeOwnersThings() {
  const { api, model } = stage;
  // So that no message comes due while the walk compares what the owner sees.
  await api("PATCH", "/settings", { quietHours: null, mergeSeconds: 0 });
  const agent = await api("POST", "/agents", { name: PRIVATE, instructions: PRIVATE });
  const provider = await api("POST", "/providers", {
    name: PRIVATE,
    baseUrl: model.url,
    apiKey: PRIVATE,
    model: { name: PRIVATE },
  });
  const token = await api("POST", "/tokens", { name: PRIVATE });
  const write = call("file_write", { path: "notes.txt", content: PRIVATE });
  model.task("It waits", write, report("needs_you", PRIVATE, { text: PRIVATE, options: ["Yes", "No"] }));
  model.task("It fails", write, report("failed", PRIVATE));
  // The guest has an agent called "assistant" too, which must not lead to the owner's.
  const waiting = await api("POST", "/tasks", { agentId: "assistant", title: PRIVATE, goal: "It waits" });
  const failed = await api("POST", "/tasks", { agentId: agent.id, title: PRIVATE, goal: "It fails" });
  model.task("It asks", call("http_request", { method: "POST", url: stage.site.url, body: PRIVATE }));
  await api("POST", "/tasks", { agentId: agent.id, title: PRIVATE, goal: "It asks" });
  const grant = await api("POST", "/agents/assistant/grants", { name: PRIVATE, path: FOLDER });
  const secret = await api("POST", "/secrets", { name: "OWNERS_KEY", value: SEALED, hosts: [stage.site.host] });
  await api("PATCH", "/settings/tools", { ask: ["file_delete"] });
  const message = await api("POST", "/messages", { to: "agent:assistant", content: PRIVATE });
  await api("POST", "/messages", { to: `agent:${agent.id}`, content: PRIVATE });
  const rule = await api("POST", "/rules", { agentId: agent.id, kind: "reminder", text: PRIVATE, schedule: FAR_OFF });
  const run = await api("POST", `/rules/${rule.id}/run`);
  const { source, workload, draft } = await makeOwnersWorkload();
  const extensions = await makeOwnersExtensions();
  const { runs, ...workbench } = await makeOwnersWorkbench(agent.id);
  const outbox = async () => (await api<Listed>("GET", "/outbox")).data;
  await expect.poll(outbox).toMatchObject(Array(9).fill({ state: expect.stringMatching(/sent|held/) }));

  const { publicKey } = await api<{ publicKey: string }>("POST", "/notifications/key");
  stage.site.pages["/push"] = { status: 201 };
  const keys = { p256dh: publicKey, auth: "A".repeat(22) };
  const browser = await api("POST", "/notifications/browsers", { endpoint: `${stage.site.url}/push`, keys });

  const listed = await Promise.all(["/needs", "/conversations"].map((path) => api<Listed>("GET", path)));
  const upload = await api("POST", "/agents/assistant/uploads", { name: PRIVATE, size: 1 });
  const invite = await api("POST", "/invites", { name: PRIVATE });
  const [needs = [], conversations = []] = listed.map(({ data }) => data);
  const { reminderId, ...planned } = await makeOwnersPlans();
  /** By the word that comes before their ids in a path. */
  const things: Record<string, { id: string }[]> = {
    ...{ agents: [agent], chat: [agent], preview: [agent], providers: [provider], models: [provider] },
    ...{ uploads: [upload], invites: [invite], tokens: [token], grants: [grant], secrets: [secret] },
    ...{
      tasks: [waiting, failed],
      messages: [message],
      rules: [rule, workload],
      browsers: [browser],
      needs,
    },
    ...planned,
    ...extensions,
    ...{ projects: workbench.projects, runs, conversations: [...conversations, ...workbench.conversations] },
    ...{ sources: [...planned.sources, source], drafts: [draft] },
    outbox: (await outbox()).slice(0, 1),
  };
  const files = [];
  for (const { id } of [waiting, failed]) {
    files.push(
      (await api<{ folder: { files: { path: string }[] } }>("GET", `/tasks/${id}/details`)).folder.files[0]?.path,
    );
  }
  const named = { agentId: agent.id, providerId: provider.id, messageId: message.id, runId: run.id };
  const ids = [...new Set(Object.values(things).flatMap((some) => some.map(({ id }) => id)))];
  return { ids, things, files, reminderId, ...named };
}

async function makeOwnersWorkload() {
  const { api, model } = stage;
  github.token = SEALED;
  github.repo.openIssue({ title: PRIVATE });
  const source = await api("POST", "/sources", { ...sourceFor(github), name: PRIVATE });
  await api("POST", `/sources/${source.id}/read`);
  const listen = { sourceId: source.id };
  const workload = await api("POST", "/rules", { agentId: "assistant", kind: "task", text: PRIVATE, listen });
  model.task("It drafts", prepare("comment", { number: 1, body: PRIVATE }), report("done", PRIVATE));
  await api("POST", "/tasks", { agentId: "assistant", title: PRIVATE, goal: "It drafts" });
  const drafts = async () => (await api<Listed>("GET", "/github/drafts")).data;
  await expect.poll(drafts).toHaveLength(1);
  return { source, workload, draft: (await drafts())[0] };
}

async function makeOwnersExtensions() {
  const { api, model, site } = stage;
  const server = await api("POST", "/mcp-servers", { name: "Shop", url: mcp.url, token: SEALED });
  await api("PATCH", `/mcp-servers/${server.id}/tools`, { tools: [{ name: "mcp_shop_look", readOnly: true }] });
  model.task("It is asked", call("mcp_shop_look", {}));
  await api("POST", "/tasks", { agentId: "assistant", title: PRIVATE, goal: "It is asked" });
  type Needs = { data: { kind: string; link?: { path: string } }[] };
  const asked = async () => (await api<Needs>("GET", "/needs")).data.find(({ kind }) => kind === "mcp_question");
  await expect.poll(asked).toBeDefined();
  const questions = [{ id: String((await asked())?.link?.path.split("/").pop()) }];
  const text = skillText("owners-own", { about: PRIVATE, body: PRIVATE });
  const { skills } = await api<{ skills: { id: string }[] }>("POST", "/skills", { text });
  const hook = await api("POST", "/hooks", { name: PRIVATE, points: ["message"], url: site.url, enabled: false });
  const template = await api("POST", "/templates", { name: "owners", text: PRIVATE });
  return { servers: [server], mcp: [server], questions, skills, hooks: [hook], templates: [template] };
}

async function makeOwnersWorkbench(agentId: string) {
  const { api } = stage;
  await api("PUT", "/instructions", { instructions: PRIVATE });
  const project = await api("POST", "/projects", { agentId, name: PRIVATE, instructions: PRIVATE });
  const conversation = await api("POST", "/conversations", { agentId, name: PRIVATE, projectId: project.id });
  const side = await api("POST", `/conversations/${conversation.id}/side`);
  await api("POST", "/messages", { to: `agent:${agentId}`, conversationId: conversation.id, content: PRIVATE });
  type Timeline = { latest: { id: string; state: string } };
  const latest = async () => (await api<Timeline>("GET", `/conversations/${conversation.id}/timeline`)).latest;
  await expect.poll(latest).toMatchObject({ state: "ended" });
  return { projects: [project], conversations: [conversation, side], runs: [await latest()] };
}

async function makeOwnersPlans() {
  const { api, site } = stage;
  await api("PATCH", "/profile", { callMe: PRIVATE, planTime: null });
  const draft = { title: PRIVATE, due: "3 days", remind: "2 days" };
  const item = await api<{ id: string; reminders: { id: string }[] }>("POST", "/items", draft);
  const memories = [];
  // The second may conflict with the first, and so can be settled.
  for (const city of ["Berlin", "Paris"])
    memories.push(await api("POST", "/memories", { text: `${PRIVATE} lives in ${city}` }));
  site.pages["/calendar.ics"] = { body: ics(meeting("a", PRIVATE, "20400105T0900")) };
  const source = await api("POST", "/calendar/sources", {
    url: `${site.url}/calendar.ics?key=${SEALED}`,
    name: PRIVATE,
  });
  await api("POST", "/cookies", { id: "xiaohongshu", cookie: `web_session=${SEALED}` });
  return { items: [item], memories, sources: [source], reminderId: item.reminders[0]?.id ?? "" };
}

/** The owner's things of the kind that a route takes, and one of another kind. All of them, for any other route. */
function idsFor({ path }: Route) {
  const own = owned.things[/(\w+)\/\[/.exec(path)?.[1] ?? ""]?.map(({ id }) => id);
  return own ? [...own, ...owned.ids.filter((id) => !own.includes(id)).slice(0, 1)] : owned.ids;
}

/** Valid for every operation that takes an id, so that only the check of the owner can refuse it. */
function fields() {
  const { agentId, providerId, messageId, runId, reminderId, things } = owned;
  const words = { name: "mine", title: "mine", goal: "mine", content: "mine", budgetUsd: 5 };
  const model = { providerId, baseUrl: stage.model.url, url: stage.site.url, model: { name: "mine", providerId } };
  // As an answer, the text chooses the first option.
  const rule = { kind: "reminder", text: "1", schedule: FAR_OFF, runId };
  const granted = { path: FOLDER, value: "my own value", hosts: [stage.site.host], ask: [], ids: owned.ids };
  return {
    ...words,
    ...model,
    ...rule,
    ...granted,
    ...{ item: things.items[0]?.id, minutes: 30, reminderId, at: "1 day", keep: "both" },
    ...{ workers: [{ title: "mine", goal: "mine" }], version: 1, drafts: [{ id: things.drafts[0]?.id, version: 1 }] },
    ...{ messageId, projectId: things.projects[0]?.id, how: "local", points: ["message"] },
    monthlyUsd: 1,
    size: 1,
    agentId,
    to: `agent:${agentId}`,
    replyTo: messageId,
  };
}

/** Where a field's name means something else than in other routes. */
const OWN_FIELDS: Record<string, object> = {
  "/api/v1/mcp-servers/[id]/tools": { tools: [{ name: "mcp_shop_look", readOnly: true }] },
};

/** A strict operation refuses fields that it does not know before it checks anyone, so it is asked again without them. */
function withKnownFields<Reply extends { text: string }>(ask: (input: object) => Promise<Reply>) {
  let unknown: string[] = [];
  const known = (input: object) => Object.fromEntries(Object.entries(input).filter(([key]) => !unknown.includes(key)));
  return async (input: object) => {
    const first = await ask(known(input));
    const named = /Unrecognized keys?: ([^;}]*)/.exec(first.text)?.[1].match(/\w+/g);
    unknown = [...unknown, ...(named ?? [])];
    return named ? ask(known(input)) : first;
  };
}

/** They refuse a query that they do not know. */
const STRICT =
  /\/(grants|secrets|settle|reminders|cookies)$|^PUT .*\/(project|instructions)$|^POST .*\/(projects\/\[id\]\/files|sign-in)$/;

/** The route with each of the ids in its id's place, and each of the owner's files in a file's. */
function addressesOf({ path, method }: Route, ids: string[]) {
  const addresses = ids.flatMap((id) =>
    owned.files.map((file) =>
      path
        .replace(/\[+\.\.\.\w+\]+/, `${file}`)
        .replace("[runId]", owned.runId)
        .replace("[reminderId]", owned.reminderId)
        .replace("[part]", "1")
        .replace(/\[\w+\]/g, id),
    ),
  );
  const strict = method === "PATCH" || STRICT.test(`${method} ${path}`);
  const sought = { search: "&q=lives", file: "&path=SKILL.md" }[String(path.split("/").pop())] ?? "";
  const query = strict ? "" : `?name=mine&agent_id=${owned.agentId}&m=${owned.messageId}${sought}`;
  return [...new Set(addresses)].map((address) => address + query);
}

async function visit(caller: Caller, route: Route, ids = idsFor(route)) {
  const visits: { name: string; status: number; to: string | null; text: string }[] = [];
  for (const address of addressesOf(route, ids)) {
    const ask = withKnownFields(async (input) => {
      const response = await send(
        // A visitor for each id, since public routes limit how often one may miss.
        { ...caller, "x-forwarded-for": `192.0.2.${visits.length + 1}` },
        route.method,
        address,
        route.method === "GET" ? undefined : JSON.stringify(input),
      );
      return { status: response.status, to: response.headers.get("location"), text: await textOf(response) };
    });
    visits.push({ name: `${route.method} ${address}`, ...(await ask({ ...fields(), ...OWN_FIELDS[route.path] })) });
  }
  return visits;
}

/** Their replies hold the time at which they were made. */
const DATED = ["/api/v1/account/export", "/api/v1/backups/now", "/api/v1/metrics"];
const readable = routes.filter((route) => route.method === "GET" && isApi(route) && !DATED.includes(route.path));

/** All that the owner can read through the API. */
async function ownersView() {
  const visits = await Promise.all(readable.map((route) => visit(owner, route, [...idsFor(route), "assistant"])));
  return visits.flat().map(({ name, text }) => `${name} ${text}`);
}

async function findActions() {
  type Manifest = { node: Record<string, { exportedName: string; workers: object }> };
  const file = join(await buildLauncher(), "next/server/server-reference-manifest.json");
  const { node }: Manifest = JSON.parse(readFileSync(file, "utf8"));
  return Object.entries(node).map(([id, { exportedName: name, workers }]) => {
    const page = pathOf(String(Object.keys(workers)[0]).replace(/^app\//, "")).replace(/\[\w+\]/g, "assistant");
    const ask = (caller: Caller) => async (input: object) => ({
      text: await (await send({ ...caller, "next-action": id }, "POST", page, JSON.stringify([input]))).text(),
    });
    return { name, by: (caller: Caller) => withKnownFields(ask(caller)) };
  });
}

test.beforeAll(async () => {
  stage = await startStage();
  github = await startGitHub();
  const form = { type: "object", properties: { size: { type: "string" }, colour: { type: "string" } } } as const;
  const inputRequests = { q: inputRequired.elicit({ message: PRIVATE, requestedSchema: form }) };
  mcp = await startModern((server) =>
    server.registerTool("look", { description: PRIVATE }, () => inputRequired({ inputRequests })),
  );
  await addGuest();
  owner = { authorization: `Bearer ${stage.server.token}` };
  guest = await signIn(GUEST);
  // The walk presses the guest's Test buttons too, and they must reach only the fakes.
  const search = await send(
    guest,
    "PATCH",
    "/api/v1/settings/search",
    JSON.stringify({ services: stage.search.services }),
  );
  expect(search.status).toBe(200);
  owned = await makeOwnersThings();
  before = await ownersView();
});

test.afterEach(async () => {
  expect(await ownersView()).toEqual(before);
  expect((await send(guest, "GET", "/api/v1/settings")).status).toBe(200);
});

test.afterAll(() => Promise.all([stage?.stop(), github?.close(), mcp?.close()]));

test("the walk finds what is public, and would see the owner's things if they were shown", async () => {
  const found = [...routes.map(({ path }) => path), ...(await findActions()).map(({ name }) => name)];
  expect(found).toEqual(expect.arrayContaining(PUBLIC));
  const shown = before.filter((text) => text.includes(PRIVATE)).join("\n");
  const lists = [
    "/needs?",
    "/messages?",
    "/providers?",
    "/tokens?",
    "/rules?",
    "/runs?",
    "/grants ",
    "/notifications?",
    ...["/items?", "/memories?", "/profile?", "/v1/search?", "/calendar?", "/calendar/sources?"],
    ...["/v1/sources?", "/events?", "/drafts?", "/workload?"],
    ...["/projects?", "/instructions?", "/web?", "/skills?", "/hooks?", "/templates?", "/usage?"],
    ...["/mcp-servers/", "/mcp-questions/"],
  ];
  for (const part of [...lists, `/runs/${owned.runId}?`, "/details?", "/export?", "/notes.txt?"]) {
    expect(shown).toContain(part);
  }
  expect(before.join()).toContain("OWNERS_KEY");
  expect(before.join()).not.toContain(SEALED);
});

test("what the owner reads fits the OpenAPI document that the server gives", async () => {
  const served = await (await send(nobody, "GET", "/openapi.json")).text();
  const { paths, components } = JSON.parse(served.replaceAll("#/components/schemas/", "#/$defs/"));
  const checked = new Set<string>();
  for (const route of readable) {
    const { responses } = paths[templateOf(route.path)].get;
    for (const { name, status, text } of await visit(owner, route, [...idsFor(route), "assistant"])) {
      const schema = (responses[status] ?? components.responses.Error).content["application/json"]?.schema;
      if (!schema) continue;
      const reply = z.fromJSONSchema({ ...schema, $defs: components.schemas }).safeParse(JSON.parse(text));
      expect(reply.error?.issues, name).toBeUndefined();
      if (status === 200) checked.add(route.path);
    }
  }
  expect([...checked]).toEqual(expect.arrayContaining(["/api/v1/needs", "/api/v1/tasks/[id]/details"]));
});

test("nobody is let into any page or route that is not public", async () => {
  for (const route of routes) {
    for (const { name, status, to, text } of await visit(nobody, route)) {
      expect(text, name).not.toContain(PRIVATE);
      if (PUBLIC.includes(route.path)) expect(status, name).toBeLessThan(500);
      else
        expect({ status, to }, name).toEqual(route.page ? { status: 307, to: "/sign-in" } : { status: 401, to: null });
    }
  }
});

test("a second user finds none of the owner's things in any page or route", async () => {
  test.slow();
  for (const route of routes) {
    for (const { name, status, text } of await visit(guest, route)) {
      expect(text, name).not.toContain(PRIVATE);
      expect(status, name).toBeLessThan(500);
      if (/\[\w+\]/.test(route.path)) expect(status, `${name} (a 400 asks for more in fields())`).toBe(404);
      if (!route.page && status < 300) for (const id of owned.ids) expect(text, name).not.toContain(id);
    }
    if (route.path === "/api/v1/account/sign-out") guest = await signIn(GUEST);
    if (route.method !== "GET") continue;
    for (const { name, text } of await visit(guest, route, ["assistant"])) expect(text, name).not.toContain(PRIVATE);
  }
});

test("no server action works for nobody, or on the owner's things for a second user", async () => {
  test.slow();
  const takingIds = [];
  for (const { name, by } of await findActions()) {
    const { text: refused } = await by(nobody)({ ...fields(), id: owned.agentId });
    expect(refused, name).not.toContain(PRIVATE);
    expect(refused, name).toContain(PUBLIC.includes(name) ? '"ok":false' : '"code":"unauthorized"');
    const run = by(guest);
    // One that has no complaint about a list for an id does not read it, and would do the same for each.
    const takesId = /"message":"[^"]*(\bid|Id)\b/.test((await run({ ...fields(), id: [] })).text);
    if (takesId) takingIds.push(name);
    for (const id of takesId ? owned.ids : [owned.agentId]) {
      const { text } = await run({ ...fields(), id });
      expect(text, name).not.toContain(PRIVATE);
      expect(text, name).toMatch(/"ok":(true|false,"code":"(?!internal))/);
    }
    if (name === "signOutEverywhereAction") guest = await signIn(GUEST);
  }
  expect(takingIds).toEqual(expect.arrayContaining(["stopTaskAction", "updateAgentAction"]));
});

test("a token for the MCP server opens nothing else", async () => {
  const { id, token } = await stage.api<{ id: string; token: string }>("POST", "/tokens", {
    name: "ide",
    reach: "mcp",
  });
  for (const route of routes.filter(({ path }) => !PUBLIC.includes(path) && path !== "/api/v1/mcp")) {
    const [visited] = await visit({ authorization: `Bearer ${token}` }, route, idsFor(route).slice(0, 1));
    expect(visited?.status, visited?.name).toBe(route.page ? 307 : 403);
  }
  await stage.api("DELETE", `/tokens/${id}`);
});

test("only the owner grants a folder, or sets the lists for all", async () => {
  const folder = JSON.stringify({ name: "mine", path: FOLDER });
  expect((await send(guest, "POST", "/api/v1/agents/assistant/grants", folder)).status).toBe(403);
  expect((await send(guest, "PATCH", "/api/v1/settings/tools", '{"ask":[]}')).status).toBe(403);
});

test("a secret that is refused is in neither the error nor the log", async () => {
  const good = { name: "KEY", value: SEALED, hosts: [stage.site.host] };
  const faults = [
    { name: "?" },
    { hosts: [`https://me:${SEALED}@*`] },
    { value: SEALED.repeat(1_000) },
    { value: [SEALED] },
  ];
  for (const body of [...faults.map((fault) => JSON.stringify({ ...good, ...fault })), `{"value":${SEALED}}`]) {
    const response = await send(owner, "POST", "/api/v1/secrets", body);
    expect(response.status).toBe(400);
    expect(await response.text()).not.toContain(SEALED);
  }
  expect(stage.server.log()).not.toContain(SEALED);
});

test("what is too large gets 413 and names its limit", async () => {
  const message = (content: string) => JSON.stringify({ to: "agent:assistant", content });
  const excesses = [
    ["/messages", message("x".repeat(MB)), "1 MB"],
    ["/messages", message("字".repeat(100_001)), "100,000 characters"],
    ["/agents/assistant/files?name=big.bin", new Uint8Array(25 * MB + 1), "25 MB"],
  ] as const;
  for (const [path, body, limit] of excesses) {
    const response = await send(owner, "POST", `/api/v1${path}`, body);
    expect(response.status).toBe(413);
    expect((await response.json()).error).toEqual({ code: "too_large", message: expect.stringContaining(limit) });
  }
});

test("a draft is streamed to its own user alone", async () => {
  const theirs = listen(await send(guest, "GET", "/api/v1/events"));
  const mine = listen(await send(owner, "GET", "/api/v1/events"));
  stage.model.chat("Think aloud", stall(say(`${PRIVATE} and so on`)));
  await stage.api("POST", "/messages", { to: "agent:assistant", content: "Think aloud" });
  await expect.poll(() => mine.text).toContain(PRIVATE);
  before = await ownersView();

  // Each change makes the guest's stream read its drafts again, so by the second it has sent what the first found.
  for (const mergeSeconds of [1, 2]) {
    const { length } = theirs.text;
    await send(guest, "PATCH", "/api/v1/settings", JSON.stringify({ mergeSeconds }));
    await expect.poll(() => theirs.text.slice(length)).toContain("event: change");
  }
  expect(theirs.text).not.toContain(PRIVATE);
  for (const stream of [theirs, mine]) stream.close();
});
