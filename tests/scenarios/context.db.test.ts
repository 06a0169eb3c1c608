import { describe, expect, test } from "vitest";
import { updateAgent } from "@/lib/core/agents/agents";
import { createProvider, listProviders } from "@/lib/core/agents/providers";
import { continueTask } from "@/lib/features/tasks/operations";
import { uploadFile } from "@/lib/features/workspace/files";
import { call, calls, fail, report, say } from "../fakes/model";
import { inputTokensOf } from "../fakes/model/turn";
import { DRIVERS } from "../support/drivers";
import { fakeModel, startWorld, type World } from "../support/world";

const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);
const prose = (words: number, seed = "") =>
  Array.from({ length: words }, (_, n) => `word${seed} ${n % 7 ? "and" : "then"}`).join(" ");

async function setModel(w: World, spec: object) {
  const [{ id: providerId }] = await w.act(listProviders);
  await w.act(updateAgent, { id: "assistant", model: { providerId, name: w.model.name, ...spec } });
}

/** A task that reads `count` pages, two at a time, whatever has become of its history. */
function readPages(w: World, marker: string, count: number) {
  let read = 0;
  const page = () => {
    w.site.pages[`/${++read}`] = { type: "text/plain", body: prose(300, String(read)) };
    return call("web_read", { url: `${w.site.url}/${read}` });
  };
  const step = () => (read < count ? calls([page(), page()]) : report("done", "All read."));
  w.model.task(marker, ...Array(count).fill(step));
  return step;
}

const sendPixel = async (w: World, text: string) =>
  w.tell(text, {
    files: [await w.act(uploadFile, { agentId: "assistant", name: "a.png", bytes: new Uint8Array(PIXEL) })],
  });

describe.each(DRIVERS)("a model's context on %s", (driver) => {
  test("long tool output goes to a file, with a preview", async () => {
    const w = await startWorld(driver);
    w.site.pages["/long"] = { type: "text/plain", body: `${prose(6000)} THE END` };
    const rest = ({ results }) =>
      call("file_search", { query: "THE END", path: /\.outputs\/\w+\.txt/.exec(results[0])?.[0] });
    w.model.task("long", call("web_read", { url: `${w.site.url}/long` }), rest, report("done", "Read."));
    const task = await w.delegate("long");
    const { results } = await w.asked("long", 3);
    expect(results[0].length).toBeGreaterThan(19_000);
    expect(results[0].length).toBeLessThan(20_300);
    expect(results[0]).not.toContain("THE END");
    expect(results[1]).toContain("THE END");
    expect((await w.details(task)).folder).toMatchObject({
      files: [],
      size: expect.toSatisfy((size) => size > 50_000),
    });
  });

  test("history is compacted before the window fills; the goal and the original are kept, and it is metered", async () => {
    const w = await startWorld(driver, { model: { contextTokens: 8000 } });
    await setModel(w, { contextTokens: 8000 });
    w.model.untooled(say("SUMMARY: pages read so far."));
    readPages(w, "read-many", 16);
    const task = await w.delegate("read-many");
    await w.reaches(task, "done");
    expect(Math.max(...w.model.turns.map(inputTokensOf))).toBeLessThan(8000);
    const { messages, text } = w.model.turns.at(-1);
    expect(messages[1].text).toMatch(/^read-many/);
    expect(text.match(/SUMMARY/g)).toHaveLength(1);
    expect(text).not.toContain("word1 ");
    expect(JSON.stringify(await w.ctx.db.entry.findMany())).toContain("word1 ");
    const { steps } = (await w.details(task)).runs[0];
    expect(steps.filter(({ kind }) => kind !== "tool")).toHaveLength(w.model.turns.length);
    expect(steps.some(({ kind, inputTokens }) => kind === "compaction" && inputTokens > 0)).toBe(true);
  });

  test("the person's request outlasts compaction in their own words, outside the summary", async () => {
    const w = await startWorld(driver);
    await setModel(w, { contextTokens: 8000 });
    w.model.untooled(say("SUMMARY"));
    w.model.task("first goal", report("done", "First."));
    const task = await w.delegate("first goal");
    await w.reaches(task, "done");
    const step = readPages(w, "改成英文", 12);
    w.model.task("first goal", ...Array(20).fill(step));
    await w.act(continueTask, { id: task.id, content: "再加上 H100,改成英文" });
    await w.hears("All read.");
    expect(w.model.turns.at(-1)?.messages[2].text).toMatch(
      /^<errand>\n[^<]*再加上 H100,改成英文[^<]*<\/errand>\n<untrusted>\nSUMMARY/,
    );
  });

  test("a chat's history stays small however large the window, so that a turn stays cheap", async () => {
    const w = await startWorld(driver);
    await setModel(w, { contextTokens: 1_000_000 });
    w.model.untooled(say("SUMMARY"));
    for (let n = 1; n <= 6; n++) {
      await w.tell(prose(4000, String(n)));
      await w.until(async () => (await w.said()).length === n);
    }
    expect(w.model.turns.at(-1)?.text).toContain("SUMMARY");
    expect(w.model.turns.at(-1)?.text).toContain(prose(4000, "6"));
  });

  test("an image that the provider cannot decode does not break later turns", async () => {
    const w = await startWorld(driver);
    const picky = ({ messages }) =>
      messages.some(({ images }) => images.length > 0) ? fail(400, "Could not process it") : say("Fine.");
    w.model.chat("look", picky);
    await sendPixel(w, "look");
    await w.hears("Fine.");
    await w.tell("look again");
    await w.until(async () => (await w.heard("Fine.")).length === 2);
    expect(w.model.turns).toHaveLength(3);
  });

  test("an overflow shows the real window, and a refused summary is made without the model", async () => {
    const w = await startWorld(driver, { model: { contextTokens: 6000 } });
    w.model.untooled(fail(400, "Content risk"));
    readPages(w, "read-many", 12);
    const task = await w.delegate("read-many");
    await w.reaches(task, "done");
    expect(w.model.turns.filter((turn) => inputTokensOf(turn) > 6000)).toHaveLength(1);
    expect(w.model.turns.at(-1)?.text).toContain("A summary of what came before");
  });

  test("a message far longer than the window is cut to fit, and the whole can be read", async () => {
    const w = await startWorld(driver, { model: { contextTokens: 8000 } });
    await setModel(w, { contextTokens: 8000 });
    const whole = ({ text }) =>
      call("file_search", { query: "THE END", path: /\.outputs\/[\w-]+\.txt/.exec(text)?.[0] });
    w.model.untooled(({ text }) => say(text.includes("huge") ? "They sent a huge text." : "?"));
    w.model.chat("huge", whole, say("Got it."));
    await w.tell(`huge ${prose(9000)} THE END`);
    await w.hears("Got it.");
    expect(w.model.turns.at(-1)?.results[0]).toContain("THE END");
  });

  test("images reach the model, from a message and from a file", async () => {
    const w = await startWorld(driver);
    const open = ({ text }) => calls([call("file_read", { path: /uploads\S+/.exec(text)?.[0] }), call("file_list")]);
    w.model.chat("look", open, say("Red."));
    await sendPixel(w, "look");
    await w.hears("Red.");
    const shown = w.model.turns[1].messages.filter(({ images }) => images.length > 0);
    expect(shown.map(({ images }) => images)).toEqual(
      Array(2).fill([`data:image/png;base64,${PIXEL.toString("base64")}`]),
    );
  });

  test("a model that refuses images is told of them in words, and the thread goes on", async () => {
    const w = await startWorld(driver, { model: { vision: false } });
    w.model.chat("look", say("I cannot see it."));
    await sendPixel(w, "look");
    await w.hears("I cannot see it.");
    expect(w.model.turns.at(-1)?.text).toContain("not shown to you");
  });

  test("a vision model describes an image once, and the agent's own model goes on", async () => {
    const w = await startWorld(driver, { model: { vision: false } });
    const eyes = await fakeModel();
    eyes.untooled(say("One red pixel."));
    const { id } = await w.act(createProvider, { baseUrl: eyes.url, model: { name: eyes.name } });
    await w.act(updateAgent, { id: "assistant", visionModel: { providerId: id, name: eyes.name } });
    w.model.chat("look", call("file_list"), say("It is red."));
    await sendPixel(w, "look");
    await w.hears("It is red.");
    expect(eyes.turns.map(({ messages }) => messages[1].images.length)).toEqual([1]);
    expect(w.model.turns.map(({ text }) => text.includes("One red pixel."))).toEqual([true, true]);
  });
});
