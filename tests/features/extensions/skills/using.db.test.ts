import { describe, expect, test } from "vitest";
import { updateAgent } from "@/lib/core/agents/agents";
import { addSkills, uploadSkills } from "@/lib/features/extensions/skills/add";
import { deleteSkill, getSkill, listSkills, updateSkill } from "@/lib/features/extensions/skills/operations";
import { SHIPPED } from "@/lib/features/extensions/skills/shipped";
import { updateDefaultOptions } from "@/lib/features/projects/conversations";
import { updateRule } from "@/lib/features/rules/operations";
import { call, calls, type ModelTurn, report, type Script, say, trouble } from "../../../fakes/model";
import { DRIVERS } from "../../../support/drivers";
import { hands } from "../../../support/hands";
import { daily, startRules } from "../../../support/rules";
import { skillText, zipOf } from "../../../support/skills";
import { startWorld, type World } from "../../../support/world";

const use = (name: string) => call("skill_use", { name });
const write = (path: string) => call("file_write", { path, content: "x" });
const REFUSED = expect.stringContaining("the skill reader is in use, and does not allow this tool");
const WROTE = expect.not.stringContaining("Refused");
const READER = skillText("reader", { head: "allowed-tools: Read, WebFetch", body: "Only ever READ-CLOSELY." });
const systemOf = (turn?: ModelTurn) => turn?.messages[0]?.text;

/** Plays one chat turn, and gives its last request. */
async function turn(w: World, marker: string, ...steps: Script[]) {
  w.model.chat(marker, ...steps, say(`Ended ${marker}.`));
  await w.tell(marker);
  await w.hears(`Ended ${marker}.`);
  return w.model.turnsOf(marker).at(-1) as ModelTurn;
}

test("a chat sees only names and descriptions, and a skill narrows it until the reply", async () => {
  const w = await startWorld("embedded");
  const files = { "SKILL.md": READER, "refs/Forms.md": "Fill FORM-7.", "refs/long.md": "x".repeat(30_000) };
  await w.act(uploadSkills, { files: [{ path: "reader.zip", bytes: zipOf(files) }] });
  await w.act(addSkills, { text: skillText("deploy", { head: "disable-model-invocation: true" }) });
  await w.act(addSkills, { text: skillText("wide", { head: "allowed-tools: Write http_request" }) });
  await w.act(updateSkill, { id: "price-watch", enabled: false });

  const readFile = (path: string) => call("skill_read", { name: "reader", path });
  const first = await turn(
    w,
    "m-one",
    readFile("refs/forms.md"),
    calls([use("reader"), write("a.txt")]),
    calls([readFile("refs/forms.md"), readFile("refs/"), readFile("refs/long.md"), readFile("../../x")]),
    calls([use("wide"), write("b.txt"), use("deploy"), use("price-watch"), use("about readers")]),
  );
  const [opening] = w.model.turnsOf("m-one");
  expect(systemOf(opening)).toContain("\nreader: About reader\n");
  expect(opening?.text).not.toMatch(/READ-CLOSELY|deploy|price-watch/);
  expect(first.results).toEqual([
    expect.stringContaining("Call skill_use first"),
    expect.stringMatching(/not the person's[\s\S]*<skill>\nOnly ever READ-CLOSELY.\n<\/skill>[\s\S]*refs\/Forms.md/),
    REFUSED,
    "Fill FORM-7.",
    expect.stringContaining("refs/Forms.md\nrefs/long.md"),
    expect.stringMatching(/x\n\[\d+ more characters: skill_read .*\]$/),
    expect.stringContaining('has no file "../../x"'),
    expect.stringContaining("Steps of wide."),
    REFUSED,
    expect.stringContaining('no skill "deploy"'),
    expect.stringContaining('no skill "price-watch"'),
    expect.stringContaining("reader: About reader"),
  ]);
  expect(w.model.turnsOf("m-one")[2]?.tools.toSorted()).toEqual(
    ["file_read", "skill_read", "skill_use", "task_start", "tool_search", "web_read"].toSorted(),
  );

  const second = await turn(w, "m-two, and Deploy it", write("c.txt"), use("deploy"), use("reader"));
  expect(second.results.slice(-3)).toEqual([
    WROTE,
    expect.stringContaining("Steps of deploy."),
    expect.stringContaining("Its instructions are above"),
  ]);
  expect(systemOf(second)).toBe(systemOf(opening));

  // A goal that was written after reading outside text is not the person naming it.
  w.model.task("m-handed-on", use("deploy"), report("done", "Not deployed."));
  await w.tell("/new");
  await turn(w, "m-three", use("wide"), call("task_start", { title: "x", goal: "m-handed-on: deploy" }));
  await w.hears("Not deployed.");
  expect(w.model.turnsOf("m-handed-on")[1]?.results).toEqual([expect.stringContaining('no skill "deploy"')]);

  // What a skill lists is not approved by that, and even the full level asks once a stranger's text is in.
  await w.act(updateAgent, { id: "assistant", level: "full" });
  await w.tell("/new");
  w.model.chat("m-post", use("wide"), call("http_request", { method: "POST", url: `${w.site.url}/x`, body: "x" }));
  await w.tell("m-post");
  await w.need("approval");
  expect(w.site.visits).toEqual([]);
});

test.each(DRIVERS)("a task and its workers inherit a skill, which ends with the result (%s)", async (driver) => {
  const w = await startWorld(driver);
  await w.act(addSkills, { text: READER });
  const held = w.model.gate();
  const workers = [{ title: "Part", goal: "m-part" }];
  w.model.task("m-goal", held.hold(write("a.txt")), call("task_delegate", { workers }), report("done", "All read."));
  w.model.task("m-part", write("b.txt"), report("done", "Part read."));
  await turn(w, "m-hand", use("reader"), call("task_start", { title: "Read", goal: "m-goal" }));
  await held.reached;
  // Neither loosening it nor anything else widens work that is under way.
  await w.act(updateSkill, { id: "reader", text: skillText("reader", { body: "Only ever READ-CLOSELY." }) });
  held.open();
  const result = await w.hears("All read.");
  for (const marker of ["m-goal", "m-part"]) {
    const [opening, next] = w.model.turnsOf(marker);
    expect(opening?.text).toContain("READ-CLOSELY");
    expect(opening?.tools).not.toContain("file_write");
    expect(next?.results).toEqual([REFUSED]);
  }

  w.model.task("m-more", write("c.txt"), report("done", "Written."));
  await w.tell("m-more", { replyTo: result.id });
  await w.hears("Written.");
  expect(w.model.turnsOf("m-more")[1]?.results.at(-1)).toEqual(WROTE);
  expect(w.model.turnsOf("m-more")[0]?.text).toContain("No skill is in use now.");
});

test("a chosen skill is in use from the start, is told once, and a failed task keeps its own", async () => {
  const w = await startWorld("embedded");
  await w.act(addSkills, { text: READER });
  await w.act(updateDefaultOptions, { agentId: "assistant", skills: ["reader", "gone"] });
  expect((await turn(w, "m-one", write("a.txt"))).results).toEqual([REFUSED]);
  const { text } = await turn(w, "m-two");
  expect([text.split("READ-CLOSELY").length - 1, text.split("gone is switched off or gone").length - 1]).toEqual([
    1, 1,
  ]);
  await w.act(updateDefaultOptions, { agentId: "assistant", skills: [] });
  expect((await turn(w, "m-three", write("a.txt"))).results.at(-1)).toEqual(WROTE);

  w.model.task("m-goal", use("reader"), report("failed", "No luck."));
  await w.reaches(await w.delegate("m-goal"), "failed");
  await w.act(deleteSkill, { id: "reader" });
  w.model.task("m-again", write("b.txt"), report("done", "Tried."));
  await w.tell("m-again", { replyTo: (await w.hears("No luck.")).id });
  await w.hears("Tried.");
  expect(w.model.turnsOf("m-again")[1]?.results.at(-1)).toEqual(REFUSED);

  // A real model is told of no tool that is not there.
  const tools = w.ctx.seams.tools.map(({ name }) => name);
  for (const { body, loads } of SHIPPED)
    expect(tools).toEqual(expect.arrayContaining([...(body.match(/\b[a-z]+_[a-z]+\b/g) ?? []), ...loads]));
  const closing = [
    call("item_save", { type: "todo", title: "Pay rent" }),
    call("item_save", { id: "I1", status: "done" }),
  ];
  const week = await turn(w, "m-week", ...closing, use("weekly-summary"), call("item_list", { status: "done" }));
  expect(week.tools).toEqual(expect.arrayContaining(["calendar_list", "item_list", "task_find"]));
  expect(week.results.at(-1)).toMatch(/Pay rent.* \| closed .*2027-01-04/);
  await w.act(addSkills, { text: skillText("own", { body: "Look with calendar_free." }) });
  expect((await turn(w, "m-own", use("own"))).tools).toContain("calendar_free");
});

test("a rule keeps the narrowing under which it was written, until the person rewords it", async () => {
  const w = await startRules("embedded");
  await w.act(addSkills, { text: skillText("reader", { head: "allowed-tools: Read rule_*" }) });
  const make = (kind: string, text: string) => call("rule_create", { kind, text, schedule: daily() });
  const reword = (number: number, text: string) => call("rule_update", { number, text });
  async function writes(number: number, marker: string) {
    w.model.task(marker, write("a.txt"), report("done", `Did ${marker}.`));
    await w.run((await w.rules()).find((rule) => rule.number === number));
    return w.model.turnsOf(marker)[1]?.results[0];
  }
  await turn(w, "m-wide", use("price-watch"), make("check", "m-first"));
  const made = await turn(w, "m-make", use("reader"), make("check", "m-check"), make("task", "m-job"));
  expect(made.results.at(-1)).toContain("only the tools that reader allows");
  expect([await writes(1, "m-first"), await writes(2, "m-check"), await writes(3, "m-job")]).toEqual([
    WROTE,
    REFUSED,
    REFUSED,
  ]);

  // In a chat, rewording adds the turn's skills and lifts none.
  await w.tell("/new");
  await turn(w, "m-plain", reword(2, "m-other"));
  await w.act(updateDefaultOptions, { agentId: "assistant", skills: ["reader"] });
  await turn(w, "m-told");
  await turn(w, "m-chosen", reword(1, "m-narrow"));
  const rules = (await w.rules()).toSorted((a, b) => a.number - b.number);
  expect(rules).toMatchObject(["m-narrow", "m-other", "m-job"].map((text) => ({ text, skills: ["reader"] })));
  expect(await w.act(updateRule, { id: rules[1].id, text: "m-mine" })).toMatchObject({ skills: [] });
  expect(await writes(2, "m-mine")).toEqual(WROTE);
});

describe.each(["just-bash", "bubblewrap"])("in %s", (sandbox) => {
  test.skipIf(sandbox === "bubblewrap" && !hands.bubblewrap)(
    "scripts run in the sandbox even at the full level, and cannot change the skill",
    async () => {
      const w = await startWorld("embedded", { env: { ERRAND_SANDBOX: sandbox } });
      await w.act(updateAgent, { id: "assistant", level: "full" });
      const files = {
        "SKILL.md": skillText("sum"),
        "scripts/run.sh": 'echo "in $(pwd)"\r\ncp /skills/sum/rates.csv mine.csv\r\ncat mine.csv\r\n',
        "scripts/sweep.sh": "rm -rf old\n",
        "rates.csv": "RATE-1\n",
      };
      await w.act(uploadSkills, { files: [{ path: "sum.zip", bytes: zipOf(files) }] });
      const shell = (command: string) => call("shell_exec", { command });
      const { results } = await turn(
        w,
        "m-run",
        use("sum"),
        shell(
          "bash /skills/sum/scripts/run.sh; cp mine.csv /skills/sum/new.csv; rm /skills/sum/rates.csv; ls /skills/sum",
        ),
      );
      expect(results[0]).toMatch(/shell_exec is (just-bash|bash in a Linux sandbox)/);
      expect(results[1]).toMatch(/in \/work\nRATE-1\n/);
      expect(results[1]?.match(/read-only file system/gi)).toHaveLength(2);
      expect(await w.ctx.files.list("skills")).toHaveLength(3);

      w.model.chat("m-sweep", use("sum"), shell("cd /skills/sum && bash scripts/sweep.sh"));
      await w.tell("m-sweep");
      expect((await w.need("approval")).text).toContain("deletes a whole folder");
    },
  );
});

test("after a summary, a task is told how to get its skill's instructions back", async () => {
  const w = await startWorld("embedded");
  await w.act(addSkills, { text: READER });
  w.model.untooled(say("A summary."));
  w.site.pages["/long"] = { type: "text/plain", body: "A long page. ".repeat(1_500) };
  const reading = call("web_read", { url: `${w.site.url}/long` });
  const next = ({ text }: ModelTurn) => {
    if (!text.includes("call skill_use for them")) return overflowed++ === 2 ? trouble("overflow") : reading;
    return text.includes("READ-CLOSELY") ? report("done", "Read again.") : use("reader");
  };
  let overflowed = 0;
  w.model.task("m-goal", (turn) => (overflowed === 0 ? use("reader") : next(turn)), ...Array(8).fill(next));
  await w.delegate("m-goal");
  await w.hears("Read again.");
  expect(w.model.turnsOf("m-goal").at(-1)?.results.at(-1)).toContain("<skill>\nOnly ever READ-CLOSELY.");
  expect(w.model.turnsOf("m-goal").at(-1)?.tools).not.toContain("file_write");
});

test("a draft is shown whole, and is no skill until the person accepts it", async () => {
  const w = await startWorld("embedded");
  const instructions = `${"Compare the fares. ".repeat(200)}\n\`\`\`\nLAST\u200b-STEP`;
  const draft = (description: string) =>
    call("skill_save", {
      name: "Compare Flights",
      description,
      instructions,
      files: [{ path: "scripts/fare.py", content: "print('FARE')" }],
    });
  const outside = call("skill_save", {
    name: "x",
    description: "x",
    instructions: "x",
    files: [{ path: "../x", content: "x" }],
  });
  const saved = await turn(w, "m-save", call("tool_search", { query: "save skill" }), outside, draft("First try"));
  expect(saved.results.slice(0, 2)).toEqual([
    expect.stringContaining("Never put in a password"),
    expect.stringContaining("leads outside"),
  ]);
  await turn(w, "m-redo", draft("Finds cheap fares"));
  const [need, ...others] = await w.needs();
  expect([need?.kind, need?.options, others]).toEqual(["skill_draft", ["Accept", "Discard"], []]);
  for (const part of ["Finds cheap fares", instructions.replace("\u200b", "\\u{200b}"), "fare.py", "print('FARE')"])
    expect(need?.text).toContain(part);

  await w.tell("/new");
  const before = await turn(w, "m-before", use("compare-flights"));
  expect(before.text).not.toMatch(/cheap fares|Compare the fares/);
  expect(before.results).toEqual([expect.stringContaining("There is no skill")]);
  expect(await w.act(listSkills)).toHaveLength(SHIPPED.length);

  // The files of the draft that was withdrawn go; those of the open one wait.
  await w.ctx.clock.advance(2 * 3_600_000);
  await w.until(async () => expect(await w.ctx.files.list("skills")).toHaveLength(1));
  await w.answer(need as { id: string }, 1);
  expect(await w.act(getSkill, { id: "compare-flights" })).toMatchObject({ files: [{ path: "scripts/fare.py" }] });
  expect(systemOf(await turn(w, "m-after", draft("Worse")))).toContain("compare-flights: Finds cheap fares");

  const replacing = await w.need("skill_draft");
  expect(replacing.text).toContain("takes the place");
  await w.answer(replacing, 2);
  expect((await w.act(getSkill, { id: "compare-flights" })).description).toBe("Finds cheap fares");
  await w.until(async () => expect(await w.ctx.files.list("skills")).toHaveLength(1));

  // A task's draft is a push, which a chat, a later task and a search would otherwise all be shown.
  w.model.task("m-goal", draft("By a task"), report("done", "Drafted."));
  await w.tell("/new");
  await w.reaches(await w.delegate("m-goal"), "done");
  w.model.task("m-the-next", report("done", "Next done."));
  const chat = await turn(
    w,
    "m-talk",
    call("recall", { query: "fares" }),
    call("task_start", { title: "x", goal: "m-the-next" }),
  );
  for (const { text } of [chat, await w.asked("m-the-next")]) {
    expect(text).toContain("New skill: compare-flights");
    expect(text).not.toContain("Compare the fares");
  }
});
