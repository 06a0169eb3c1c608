import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { expect, onTestFinished, test } from "vitest";
import { eraseJob } from "@/lib/features/departure/erase";
import { exportAccount } from "@/lib/features/departure/export";
import { createHook } from "@/lib/features/extensions/hooks/operations";
import { addSkills, uploadSkills } from "@/lib/features/extensions/skills/add";
import {
  deleteSkill,
  exportSkill,
  getSkill,
  getSkillFile,
  listSkills,
  updateSkill,
} from "@/lib/features/extensions/skills/operations";
import { transact } from "@/lib/platform/db/transact";
import { wake } from "@/lib/platform/jobs/wake";
import { perform } from "@/lib/platform/operation";
import { createResidents } from "@/lib/platform/residents";
import { DAY } from "@/lib/platform/wall";
import { startGitHub } from "../../../fakes/github";
import { serveGit } from "../../../support/git";
import { skillText, zipOf } from "../../../support/skills";
import { startWorld } from "../../../support/world";

const namesIn = ({ skills }: { skills: { name: string }[] }) => skills.map(({ name }) => name);
const unzipped = async ({ zip }: { zip: ReadableStream<Uint8Array> }) =>
  Object.keys(unzipSync(new Uint8Array(await new Response(zip).arrayBuffer())));

test("skills are added, replaced, edited, exported and deleted, and are their user's alone", async () => {
  const w = await startWorld("embedded");
  const upload = (files: Parameters<typeof zipOf>[0], more = {}) =>
    w.act(uploadSkills, { files: [{ path: "x.zip", bytes: zipOf(files) }], ...more });
  const stored = async () => (await w.ctx.files.list("skills")).map(({ path }) => path.split("/").slice(2).join("/"));
  const names = async () => (await w.act(listSkills)).map(({ name, enabled }) => (enabled ? name : `-${name}`));
  const pack = { "a/SKILL.md": skillText("a"), "a/one.md": "1", "b/SKILL.md": skillText("b"), "c/SKILL.md": "# C" };

  const seen = await upload(pack, { preview: "true" });
  expect(namesIn(seen)).toEqual(["a", "b"]);
  expect(seen.refused).toEqual([{ path: "c/SKILL.md", message: expect.stringContaining("no front matter") }]);
  expect([await names(), await stored()]).toEqual([["price-watch", "research-report", "weekly-summary"], []]);
  await expect(upload(pack, { only: "c" })).rejects.toThrow("c/SKILL.md: It has no front matter");
  await expect(upload(pack, { only: "d" })).rejects.toThrow("no skill named d");

  const [first] = (await upload(pack, { only: "a" })).skills;
  expect(await w.act(getSkillFile, { id: first?.id, path: "./ONE.md" })).toEqual({
    path: "one.md",
    size: 1,
    text: "1",
  });
  await expect(upload(pack, { only: "a" })).rejects.toMatchObject({ code: "conflict" });
  expect((await upload(pack)).refused.map(({ path }) => path)).toEqual(["a", "c/SKILL.md"]);

  await w.act(updateSkill, { id: "a", enabled: false });
  const [second] = (await upload({ "SKILL.md": skillText("a"), "two.md": "2" }, { replace: true })).skills;
  expect(second).toMatchObject({ id: first?.id, enabled: false, replaces: true, files: [{ path: "two.md" }] });
  await w.ctx.clock.advance(DAY);
  await w.until(async () => expect(await stored()).toEqual(["two.md"]));

  const edited = await w.act(updateSkill, { id: "a", text: skillText("a", { head: "allowed-tools: WebFetch" }) });
  expect(edited).toMatchObject({ tools: ["web_read"], files: [{ path: "two.md" }] });
  expect((await w.act(updateSkill, { id: "a", text: skillText("a") })).tools).toBeNull();
  await expect(w.act(updateSkill, { id: "a", text: skillText("b") })).rejects.toThrow("must stay a");
  expect(await unzipped(await w.act(exportSkill, { id: "a" }))).toEqual(["a/SKILL.md", "a/two.md"]);
  expect(await unzipped(await w.act(exportAccount))).toContain("skills/a/two.md");

  const other = await w.ctx.db.user.create({ data: { id: "other", name: "other", createdAt: w.ctx.clock.now() } });
  const member = { ...other, locale: "en" as const };
  for (const id of ["a", edited.id])
    await expect(perform(w.ctx, member, getSkill, { id })).rejects.toMatchObject({ code: "not_found" });
  await expect(perform(w.ctx, member, addSkills, { path: tmpdir() })).rejects.toMatchObject({ code: "forbidden" });

  const theirs = [{ path: "x.zip", bytes: zipOf({ "SKILL.md": skillText("a"), "theirs.md": "3" }) }];
  await perform(w.ctx, member, uploadSkills, { files: theirs });
  expect(await stored()).toHaveLength(2);
  await transact(w.ctx, "inbound", (tx) => wake(tx, eraseJob, member.id));
  await w.until(async () => expect(await stored()).toEqual(["two.md"]));

  await w.act(updateSkill, { id: "weekly-summary", enabled: false });
  await expect(w.act(deleteSkill, { id: "price-watch" })).rejects.toThrow("Switch it off");
  expect((await w.act(updateSkill, { id: "price-watch", text: skillText("price-watch") })).shipped).toBe(false);
  for (const id of ["price-watch", "a"]) await w.act(deleteSkill, { id });
  expect(await names()).toEqual(["b", "price-watch", "research-report", "-weekly-summary"]);
  await w.until(async () => expect(await stored()).toEqual([]));

  const folder = mkdtempSync(join(tmpdir(), "errand-skills-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const name of ["plain", "linked"]) {
    mkdirSync(join(folder, name, ".git"), { recursive: true });
    for (const path of ["SKILL.md", ".git/HEAD"]) writeFileSync(join(folder, name, path), skillText(name));
  }
  symlinkSync(join(folder, "plain/SKILL.md"), join(folder, "linked/more.md"));
  expect(await w.act(addSkills, { path: `"${folder}"` })).toMatchObject({
    skills: [{ name: "plain", files: [] }],
    refused: [{ message: expect.stringContaining('"linked/more.md" is a link') }],
  });
});

test("a repository gives its skills, by its address or by a link to a folder on a branch", async () => {
  const w = await startWorld("embedded");
  const github = await startGitHub();
  onTestFinished(() => github.close());
  const git = serveGit(github, {
    "CLAUDE.md": { mode: "120000", content: "AGENTS.md" },
    "skills/pdf/SKILL.md": skillText("pdf"),
    "skills/pdf/scripts/run.sh": "echo 1\r\n",
    "skills/odd/SKILL.md": skillText("odd"),
    "skills/odd/key": { mode: "120000", content: "../pdf" },
  });
  git.commit({ "skills/my notes/SKILL.md": skillText("notes") }, "feature/notes");
  const add = (url: string, more = {}) => w.act(addSkills, { url, ...more });

  expect(await add(git.url)).toMatchObject({
    skills: [{ name: "pdf", source: git.url }],
    refused: [{ message: expect.stringContaining('"skills/odd/key" is a link') }],
  });
  expect((await w.act(getSkillFile, { id: "pdf", path: "scripts/run.sh" })).size).toBe("echo 1\n".length);
  expect(namesIn(await add(`${git.url}/tree/feature/notes/skills/my%20notes`))).toEqual(["notes"]);
  await expect(add(`${git.url}/tree/main/nothing`)).rejects.toThrow('no folder "nothing"');
  await expect(add(`${git.url}/tree/gone`)).rejects.toThrow('has no "gone"');

  github.repo.private = true;
  await expect(add(git.url)).rejects.toThrow("wants a token");
  const signed = await add(git.url.replace("//", `//x-access-token:${github.token}@`), { replace: true });
  expect(signed.skills).toMatchObject([{ name: "pdf", source: null }]);

  const { pages, url } = w.site;
  pages["/page.zip"] = "<html>Sign in</html>";
  await expect(add(`${url}/page.zip`)).rejects.toThrow("answered with a web page");
  const archive = zipOf({ "r-v1/a/SKILL.md": skillText("a"), "r-v1/b/SKILL.md": skillText("b") });
  pages["/o/r/archive/v1.zip"] = { type: "application/zip", body: archive };
  const gitless = { ...w.ctx, config: { ...w.ctx.config, git: "off" }, residents: createResidents() };
  const owner = { ...(await w.ctx.db.user.findFirstOrThrow()), locale: "en" as const };
  expect(namesIn(await perform(gitless, owner, addSkills, { url: `${url}/o/r/tree/v1/b` }))).toEqual(["b"]);

  const before = git.requests.length;
  await expect(perform(w.ctx, { ...owner, owner: false }, addSkills, { url: git.url })).rejects.toThrow(
    /private|public/,
  );
  expect(git.requests).toHaveLength(before);
});

test("an export survives a path like the skill's own and a lost file, and holds no hook's address", async () => {
  const w = await startWorld("embedded");
  const bytes = zipOf({ "SKILL.md": skillText("pdf"), "docs/skills/pdf/a.md": "1", "lost.md": "2" });
  await w.act(uploadSkills, { files: [{ path: "pdf.zip", bytes }] });
  await w.act(createHook, { name: "audit", points: ["run_end"], url: `${w.site.url}/?token=k3y-in-url` });
  const { folder } = await w.ctx.db.skill.findFirstOrThrow();
  await w.ctx.files.remove(`${folder}/lost.md`);

  const files = unzipSync(new Uint8Array(await new Response((await w.act(exportAccount)).zip).arrayBuffer()));
  const textOf = (name: string) => Buffer.from(files[name]).toString();
  expect(textOf("skills/pdf/docs/skills/pdf/a.md")).toBe("1");
  expect(textOf("README.txt")).toContain("skills/pdf/lost.md");
  expect(textOf("tables/Hook.json")).toContain("audit");
  expect(textOf("tables/Hook.json")).not.toContain("k3y-in-url");
});
