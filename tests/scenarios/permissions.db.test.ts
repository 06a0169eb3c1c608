import { mkdir, mkdtemp, readdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { createUser } from "@/lib/core/accounts/users";
import { ensureFirstAgent, updateAgent } from "@/lib/core/agents/agents";
import { grantAgentFolder, revokeGrant } from "@/lib/core/agents/grants";
import { updateToolLists } from "@/lib/core/agents/tool-lists";
import { grantRuleFolder } from "@/lib/features/rules/grants";
import { deleteSecret, listSecrets, saveSecret } from "@/lib/features/web/secrets";
import { transact } from "@/lib/platform/db/transact";
import { perform } from "@/lib/platform/operation";
import { call, gate, report } from "../fakes/model";
import { redirect, startSite } from "../fakes/site";
import { startRules } from "../support/rules";

const write = (path: string) => call("file_write", { path, content: "new" });
const read = (path: string) => call("file_read", { path });

async function start(options = {}) {
  const w = await startRules("embedded", options);
  let tasks = 0;
  return {
    ...w,
    level: (level: string) => w.act(updateAgent, { id: "assistant", level }),
    /** Runs the calls in a task, answering each approval so, and gives their results and the approvals' texts. */
    async results(replies, answer = 2) {
      const marker = `job ${++tasks}.`;
      w.model.task(marker, ...replies, report("done", "Ended."));
      const task = await w.delegate(marker);
      const asked: string[] = [];
      await w.until(async () => {
        for (const need of await w.needs()) asked.push((await w.answer(need, answer)).text);
        return (await w.task(task)).status === "done";
      });
      return { asked, results: w.model.turnsOf(marker).at(-1)?.results ?? [] };
    },
  };
}

async function hostFolder() {
  const folder = await mkdtemp(join(tmpdir(), "errand-granted-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  await mkdir(join(folder, "docs", "old"), { recursive: true });
  await writeFile(join(folder, "docs", "old", "plan.md"), "The plan");
  await writeFile(join(folder, "diary.md"), "Private");
  await symlink(join(folder, "diary.md"), join(folder, "docs", "link.md"));
  return join(folder, "docs");
}

describe("file_delete", () => {
  test("removes a file of its own unasked, and asks about a folder at every level", async () => {
    const w = await start();
    await w.level("full");
    const recursive = call("file_delete", { path: "./build/", recursive: true });
    const tries = [
      { path: "a.md" },
      { path: "build" },
      { path: "none", recursive: true },
      { path: ".", recursive: true },
    ];
    const refused = await w.results([
      write("a.md"),
      write("build/b.md"),
      ...tries.map((input) => call("file_delete", input)),
      recursive,
      read("build/b.md"),
    ]);
    expect(refused.asked).toEqual([expect.stringContaining("file_delete --recursive build\n")]);
    expect(refused.results.slice(2)).toEqual(
      ["Deleted a.md", "is a folder", "There is no", "own folder", "Refused by the person", "new"].map((text) =>
        expect.stringContaining(text),
      ),
    );
    const approved = await w.results([write("build/b.md"), recursive, read("build/b.md")], 1);
    expect(approved.results[2]).toContain("There is no file");
  });
});

describe("a granted folder", () => {
  test("is reached by its name as far as it was granted, and no further", async () => {
    const w = await start();
    const path = await hostFolder();
    await w.level("read-only");
    await w.act(grantAgentFolder, { id: "assistant", name: "文档", path: ` "${path}" ` });
    await w.act(grantAgentFolder, { id: "assistant", name: "@out", path: join(path, "old"), writable: true });
    const { results, asked } = await w.results([
      call("file_search", { query: "plan", path: "@文档" }),
      read("@文档/link.md"),
      read("@文档/../diary.md"),
      write("@out/../@文档/new.md"),
      write("@out/new.md"),
      call("file_delete", { path: "@out/plan.md" }),
    ]);
    expect(results).toEqual(
      [
        "@文档/old/plan.md:1",
        "symbolic link",
        "There is no file",
        "granted read-only",
        "Wrote",
        "Refused by the person",
      ].map((text) => expect.stringContaining(text)),
    );
    expect(asked).toHaveLength(1);
    expect(await readdir(join(path, "old"))).toEqual(["new.md", "plan.md"]);
    expect(w.model.turns[0].messages[0].text).toContain("@out/ (writable), @文档/ (read-only)");
  });

  test("is gone at once when revoked, and one granted in mid-run waits for the next", async () => {
    const w = await start();
    const path = await hostFolder();
    const grant = await w.act(grantAgentFolder, { id: "assistant", name: "docs", path });
    const held = gate();
    const ended = w.results([held.hold(read("@docs/old/plan.md")), read("@late/old/plan.md")]);
    await held.reached;
    await w.act(revokeGrant, grant);
    await w.act(grantAgentFolder, { id: "assistant", name: "late", path });
    held.open();
    expect((await ended).results).toEqual([
      expect.stringContaining("no longer granted"),
      expect.stringContaining("No folder @late is granted"),
    ]);
  });

  test("of an agent is read-only to its rules, which write only in their own", async () => {
    const w = await start();
    const path = await hostFolder();
    await w.act(grantAgentFolder, { id: "assistant", name: "docs", path, writable: true });
    w.model.task("file", write("@docs/a.md"), write("@own/b.md"), report("done", "Filed."));
    for (const [kind, mode] of [
      ["check", "observe"],
      ["task", "act"],
    ]) {
      const rule = await w.make(kind, "file", { mode });
      await w.act(grantRuleFolder, { id: rule.id, name: "own", path: join(path, "old"), writable: true });
      await w.run(rule);
      expect(await readdir(join(path, "old"))).toEqual(mode === "act" ? ["b.md", "plan.md"] : ["plan.md"]);
    }
    await expect(readFile(join(path, "a.md"))).rejects.toThrow("ENOENT");
  });

  test("can be given only by the owner, and never so that it holds Errand's own data", async () => {
    const w = await start();
    const grant = (path: string, ctx = w.ctx) =>
      w.act(
        { ...grantAgentFolder, run: (_ctx, ...rest) => grantAgentFolder.run(ctx, ...rest) },
        { id: "assistant", name: "x", path },
      );
    const path = await hostFolder();
    const { dataDir } = w.ctx.config;
    await symlink(dataDir, join(path, "data"));
    for (const wide of [dataDir, dirname(dataDir), join(path, "data")])
      await expect(grant(wide)).rejects.toThrow("overlaps");
    await expect(grant("docs")).rejects.toThrow("whole path");
    await expect(grant(join(path, "old", "plan.md"))).rejects.toThrow("no such folder");
    await expect(grant(path, { ...w.ctx, config: { ...w.ctx.config, lastingDisk: false } })).rejects.toThrow(
      "no lasting disk",
    );

    const guest = await transact(w.ctx, "inbound", (tx) => createUser(tx, { name: "guest" }));
    await transact(w.ctx, "inbound", (tx) => ensureFirstAgent(tx, guest.id));
    await expect(perform(w.ctx, guest, grantAgentFolder, { id: "assistant", name: "x", path })).rejects.toThrow(
      "Only the owner",
    );
    await expect(perform(w.ctx, guest, updateToolLists, { ask: [] })).rejects.toThrow("Only the owner");
    await expect(perform(w.ctx, guest, revokeGrant, await grant(path))).rejects.toThrow("no such grant");
  });
});

describe("the lists", () => {
  test("of the owner and the agent both narrow, hide what they refuse, and leave a run able to end", async () => {
    const w = await start();
    await expect(w.act(updateToolLists, { ask: ["file_wrote"] })).rejects.toThrow("no tool file_wrote");
    await w.act(updateToolLists, { allow: ["ｆile_*"], ask: ["file_read"] });
    await w.act(updateAgent, { id: "assistant", tools: { allow: ["file_write", "file_read", "web_read"] } });
    const { asked, results } = await w.results(
      [write("a.md"), read("a.md"), call("file_list"), call("web_read", { url: w.site.url })],
      1,
    );
    expect(asked).toEqual([expect.stringContaining("settings say to ask")]);
    expect(results).toEqual(
      ["Wrote", "new", "do not allow", "do not allow"].map((text) => expect.stringContaining(text)),
    );
    expect(w.model.turns[0].tools).toEqual(["task_report", "file_read", "file_write", "tool_search"]);
  });

  test("that narrow while an approval waits refuse the call, though it is approved", async () => {
    const w = await start();
    w.model.task("send", call("http_request", { method: "POST", url: w.site.url }), report("done", "Ended."));
    const task = await w.delegate("send");
    const need = await w.need("approval");
    await w.act(updateAgent, { id: "assistant", tools: { allow: [] } });
    await w.answer(need, 1);
    await w.reaches(task, "done");
    expect(w.site.visits).toEqual([]);
  });
});

test("a tool's risk has payments and messages ask at every level, and the host below full", async () => {
  const ran: object[] = [];
  const tool = {
    name: "act",
    description: "",
    effect: "outward",
    input: z.looseObject({}),
    risk: (risk) => risk,
    run: async (risk) => String(ran.push(risk)),
  };
  const w = await start({ seams: ({ tools }) => ({ tools: [...tools, tool] }) });
  const risks = [{ does: "payment" }, { does: "message" }, { host: true, effect: "read" }];
  expect((await w.results(risks.map((risk) => call("act", risk)))).asked).toHaveLength(3);
  await w.level("full");
  expect((await w.results(risks.map((risk) => call("act", risk)))).asked).toHaveLength(2);
  expect(ran).toEqual([risks[2]]);
});

describe("a secret", () => {
  const VALUE = 'k3y/"with"+marks=&9137';

  test("is filled in for its host, and is in nothing that is stored or that a model is sent", async () => {
    const w = await start();
    await w.act(saveSecret, { name: "shop key", value: ` ${VALUE}\n`, hosts: `${w.site.url}/v1，api.example.com` });
    expect(await w.act(listSecrets)).toMatchObject([{ id: "SHOP_KEY", hosts: [w.site.host, "api.example.com"] }]);
    const basic = Buffer.from(`me:${VALUE}`).toString("base64");
    w.site.pages["/echo"] = ({ url, headers, body }) => ({
      type: "text/plain",
      body: [url.search, headers.authorization, body, basic].join("\n"),
    });
    const request = {
      method: "POST",
      url: `${w.site.url}/echo?key={{secret:SHOP_KEY}}`,
      headers: { Authorization: "Bearer {{secret:shop_key}}" },
      body: { key: "{{secret:SHOP_KEY}}" },
    };
    const { asked, results } = await w.results([call("secret_list"), call("http_request", request)], 1);
    const [{ url, headers, body }] = w.site.visits;
    expect([url.searchParams.get("key"), headers.authorization, JSON.parse(body).key]).toEqual([
      VALUE,
      `Bearer ${VALUE}`,
      VALUE,
    ]);
    expect(asked[0]).toContain("?key={{secret:SHOP_KEY}}");
    expect(results[1].match(/\{\{secret:SHOP_KEY\}\}/g)).toHaveLength(4);

    const { db } = w.ctx;
    const stored = [
      await db.step.findMany(),
      await db.entry.findMany(),
      await db.need.findMany(),
      await db.secret.findMany(),
    ];
    expect(JSON.stringify([stored, w.model.turns.map((turn) => turn.body)])).not.toMatch(/k3y|9137"/);
  });

  test("goes to no other host, by a request or a redirect, and a GET that uses it asks too", async () => {
    const other = await startSite({ "/": "elsewhere" });
    onTestFinished(other.close);
    const w = await start();
    w.ctx.config.allowHosts.push(other.host);
    await w.act(saveSecret, { name: "KEY", value: VALUE, hosts: [w.site.host] });
    w.site.pages["/hop"] = redirect(other.url, 307);
    const get = (url: string, headers = {}) =>
      call("http_request", { method: "GET", url, headers: { "x-key": "{{secret:KEY}}", ...headers } });
    const { asked, results } = await w.results(
      [
        get(other.url),
        get(`http://{{secret:KEY}}.${w.site.host}`),
        get(w.site.url, { Host: other.host }),
        get(`${w.site.url}/hop`),
      ],
      1,
    );
    expect(results).toEqual(
      ["There is no secret KEY for", "Error:", "cannot be set", "HTTP 307"].map((text) =>
        expect.stringContaining(text),
      ),
    );
    expect(asked).toHaveLength(1);
    expect(other.visits).toEqual([]);
    await w.act(deleteSecret, { id: "KEY" });
    expect(await w.act(listSecrets)).toEqual([]);
  });
});

test("http_request passes the address guard, also once approved, and asks about a GET that stands for another method", async () => {
  const hidden = await startSite();
  onTestFinished(hidden.close);
  const w = await start();
  const disguised = { method: "GET", url: w.site.url, headers: { "X-HTTP-Method-Override": "DELETE" } };
  const { asked, results } = await w.results(
    [call("http_request", { method: "POST", url: hidden.url }), call("http_request", disguised)],
    1,
  );
  expect(results[0]).toContain("not a public address");
  expect([asked.length, hidden.visits]).toEqual([2, []]);
});
