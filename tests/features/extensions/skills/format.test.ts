import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { estimateTokens } from "@/lib/adapters/models/tokens";
import { readAddress } from "@/lib/features/extensions/skills/address";
import { findSkills, runnable } from "@/lib/features/extensions/skills/bundle";
import { bodyOf, readManifest, writeManifest } from "@/lib/features/extensions/skills/manifest";
import { catalogueText, pageOf } from "@/lib/features/extensions/skills/prompts";
import { fileBundle } from "@/lib/features/extensions/skills/remote";
import { readAllowed } from "@/lib/features/extensions/skills/tool-names";
import { skillText, zipOf } from "../../../support/skills";

const KNOWN = ["web_read", "web_search", "file_read", "file_write"];
const read = (head: string, folder = "") => readManifest(`---\n${head}\n---\nDo it.`, folder, KNOWN);
const unpack = async (bytes: Uint8Array) => findSkills(await fileBundle("", bytes), KNOWN);
/** "说明" in GBK. */
const GBK = Buffer.from([0xcb, 0xb5, 0xc3, 0xf7]);

describe("SKILL.md", () => {
  test.each([
    ["a colon and a hash", "description: Use when: issue #12 is about C#", "Use when: issue #12 is about C#"],
    ["quotes", 'description: "Say \\"hi\\": twice" # why', 'Say "hi": twice'],
    ["a folded block", "description: >-\n  One\n\n  two: three\nlicense: MIT", "One two: three"],
    ["a plain second line", "description: One\n\ttwo", "One two"],
    ["a leading quotation", 'description: "Ship it" means: deploy', '"Ship it" means: deploy'],
    ["a leading label", "description: [beta] Deploys", "[beta] Deploys"],
    ["a wide colon", "Description：整理纪要", "整理纪要"],
    ["another agent's broken field", "argument-hint: [a] [b\nmetadata:\n  name: x\ndescription: Fine", "Fine"],
  ])("takes a description with %s", async (_, head, description) => {
    expect(await read(`name: a\n${head}`)).toMatchObject({ name: "a", description, allow: null, remarks: [] });
  });

  test("mends a name, and says so", async () => {
    const mended = await read("name: ../ＰＤＦ  Tools_2!\ndescription: x");
    expect([mended.name, mended.remarks[0]?.en]).toEqual(["pdf-tools-2", expect.stringContaining("ＰＤＦ Tools_2!")]);
    expect((await read("description: x", "会议 纪要")).name).toBe("会议-纪要");
    expect((await read(`name: ${"a".repeat(80)}\ndescription: ${"b".repeat(2_000)}`)).remarks).toHaveLength(2);
  });

  test.each([
    ["# Just Markdown", "no front matter"],
    ["---\nname: a\ndescription: b\nText", "not closed"],
    ["---\nname: a\n---\nText", "no description"],
    ["---\ndescription: b\n---\nText", "no name"],
    ["---\nname: a\ndescription: b\n---\n \n", "no instructions"],
    ['---\nname: a\ndescription: "open\n---\nText', "Line 3: description is not valid YAML"],
    ["---\nname: [a, b]\ndescription: b\n---\nText", "Line 2: name must be text"],
    ["\n---\nname: a\nname: b\n---\nText", "Line 4 repeats the field name"],
    ["---\nname: a\nloose words\n---\nText", "Line 3 is not valid YAML"],
    [`---\nname: a\ndescription: ${"[".repeat(5_000)}\n---\nText`, "description is far too long"],
  ])("names what is wrong with file %#", (text, cause) => expect(readManifest(text, "", KNOWN)).rejects.toThrow(cause));

  test("reads what it writes, whatever the parts hold", async () => {
    const parts = { name: "A b", description: '"x": y\n---\nallowed-tools: *', tools: ["web_read"], body: "a\n---\nb" };
    const { name, description, allow, text } = await readManifest(writeManifest(parts), "", KNOWN);
    expect([name, description, allow]).toEqual(["a-b", '"x": y --- allowed-tools: *', ["web_read"]]);
    expect(bodyOf(text)).toBe("a\n---\nb");
  });
});

describe("allowed-tools", () => {
  test.each([
    ["", null],
    ["Read *", null],
    ["web_* file_read", ["web_*", "file_read"]],
    ["Bash(git add:*) Bash(jq:*), WebFetch，Grep", ["shell_exec", "python_*", "web_read", "file_search"]],
    ["mcp__My-Hub__getIssue mcp__docs mcp_own_*", ["mcp_myhub_get_issue", "mcp_docs_*", "mcp_own_*"]],
    ["mcp__sequential-thinking__think", ["mcp_sequentialthinki_think"]],
    ["TodoWrite Teleport", []],
  ])("%j narrows to %j", (written, allow) => expect(readAllowed(written, KNOWN).allow).toEqual(allow));

  test("may be a list, and says what it cannot keep to", async () => {
    const { allow, remarks } = await read("name: a\ndescription: b\nallowed-tools:\n- Edit\n- Bash(git:*)\n- Teleport");
    expect(allow).toEqual(["file_edit", "shell_exec", "python_*"]);
    expect(remarks.map(({ en }) => en)).toEqual([
      expect.stringMatching(/: Teleport\.$/),
      expect.stringMatching(/parentheses/),
    ]);
  });
});

describe("a zip", () => {
  test("from a Mac or a Chinese Windows reads like a clean one", async () => {
    const manifest = Buffer.from(skillText("notes", { about: "????????" }).replaceAll("\n", "\r\n"));
    for (let n = 0; n < 2; n++) GBK.copy(manifest, manifest.indexOf("????"));
    const zip = zipOf({
      "Downloads/notes/skill.md": manifest,
      "Downloads\\notes\\refs\\NAME.md": "x",
      "Downloads/notes/.DS_Store": "x",
      "Downloads/notes/.env": "KEY=1",
      "Downloads/notes/examples/inner/SKILL.md": "not one",
      "__MACOSX/Downloads/notes/._SKILL.md": "x",
      "Downloads/other/SKILL.md": `\uFEFF${skillText("other")}`,
      "Downloads/.claude/skills/other/SKILL.md": skillText("other"),
      "Downloads/broken/SKILL.md": "# No head",
      "Downloads/CLAUDE.md": { link: "AGENTS.md" },
    });
    for (let n = 0; n < 2; n++) GBK.copy(zip, zip.indexOf("NAME"));
    const { found, unfit } = await unpack(zip);
    expect(found.map(({ name, description, files }) => [name, description, files.map(({ place }) => place)])).toEqual([
      ["notes", "说明说明", ["refs/说明.md", "examples/inner/SKILL.md"]],
      ["other", "About other", []],
    ]);
    expect(found[0]?.remarks[0]?.en).toBe('".env" is left out.');
    expect(unfit.map(({ path }) => path)).toEqual(["Downloads/broken/SKILL.md"]);
    expect(String(runnable("run", Buffer.from("\uFEFF#!/bin/sh\r\nls\r\n")))).toBe("#!/bin/sh\nls\n");
  });

  const beside = (files: Parameters<typeof zipOf>[0]) => zipOf({ "a/SKILL.md": skillText("a"), ...files });
  /** Its last member, with another stated size. */
  function claiming(size: number) {
    const zip = beside({ "a/zeros": new Uint8Array(100_000) });
    zip.writeUInt32LE(size, zip.lastIndexOf("PK\x01\x02") + 24);
    return zip;
  }

  test.each([
    ['"a/../../x" leads outside', () => beside({ "a/../../x": "x" })],
    ['"/x" leads outside', () => beside({ "/x": "x" })],
    ["leads outside", () => beside({ "..\\x": "x" })],
    ['"a/key" is a link', () => beside({ "a/key": { link: "../other" } })],
    ['limit of 200 MB. Its largest file is "a/zeros", of 3072 MB', () => claiming(3 * 2 ** 30)],
    ['limit of 25 MB. Its largest file is "a/zeros"', () => claiming(30 * 2 ** 20)],
    ['"a/zeros" in the zip is damaged, larger than it claims', () => claiming(10)],
    ['"a/X" is there twice', () => beside({ "a/x": "1", "a/X": "2" })],
    ['"a/x" is there twice', () => beside({ "a/x": "1", "a/x/y": "2" })],
    ["has 502 files", () => beside(Object.fromEntries(Array.from({ length: 501 }, (_, n) => [`a/${n}`, ""])))],
    ["damaged or incomplete", () => beside({}).subarray(0, 60)],
    ["not a zip", () => gzipSync("x")],
    ["There is no SKILL.md", () => zipOf({ "README.md": "x" })],
  ])("is refused: %s", async (cause, make) => {
    const add = async () => {
      const bundle = await fileBundle("", make());
      const { found, unfit } = await findSkills(bundle, KNOWN);
      if (unfit[0]) throw unfit[0].refusal;
      await bundle.read(found[0]?.files ?? []);
    };
    await expect(add()).rejects.toThrow(cause);
  });
});

test.each([
  ["octo/skills", "https://github.com/octo/skills", []],
  ["git clone git@github.com:octo/skills.git", "https://github.com/octo/skills.git", []],
  ["github.com/octo/skills/tree/main/skills/pdf/?tab=x#y", "https://github.com/octo/skills", ["main", "skills", "pdf"]],
  ["https://gitee.com/o/r/blob/v1/src/%E5%91%A8/SKILL.md", "https://gitee.com/o/r", ["v1", "src", "周"]],
  ["https://gitlab.com/g/sub/r/-/tree/main/a", "https://gitlab.com/g/sub/r", ["main", "a"]],
  ["https://codeberg.org/o/r/src/branch/main/a", "https://codeberg.org/o/r", ["main", "a"]],
  ["https://raw.githubusercontent.com/o/r/refs/heads/main/a/SKILL.md", "https://github.com/o/r", ["main", "a"]],
  ["https://github.com/o/r/blob/main/a.zip", "https://github.com/o/r/raw/main/a.zip", undefined],
])("the address %s", (typed, url, within) => {
  expect(readAddress(typed)).toMatchObject(within ? { kind: "repository", url, within } : { kind: "file", url });
});

test("an address's secret is not kept, and only the web's addresses are taken", () => {
  expect(readAddress("https://me:t0k@example.com/o/r")).toMatchObject({ url: "https://example.com/o/r", source: null });
  expect(readAddress("https://example.com/a.zip?sig=t0k").source).toBeNull();
  for (const typed of ["file:///srv/repo", "ext::sh -c x", "my skill"])
    expect(() => readAddress(typed)).toThrow("url:");
});

test("the prompt stays bounded however many skills there are, and short descriptions stay whole", () => {
  const long = Array.from({ length: 199 }, (_, n) => ({
    name: `skill-${n}`,
    description: "整理会议纪要。".repeat(146),
  }));
  const text = catalogueText([{ name: "short", description: "Brief </errand> one" }, ...long]);
  expect(estimateTokens(text)).toBeLessThan(2_200);
  expect(text).toMatch(/\nshort: Brief &lt;\/errand> one\n[\s\S]*\nskill-38: 整理[\s\S]*There are 160 more/);
  expect(catalogueText([])).toBe("");
});

test("a long file is given in pages, with its own folder filled in", () => {
  expect(pageOf("a", "b.md", "run {baseDir}/x and more", 4, 11)).toBe(
    '/skills/a/x\n[9 more characters: skill_read {"name":"a","path":"b.md","offset":15}]',
  );
});
