import { describe, expect, test } from "vitest";
import { estimateTokens } from "@/lib/adapters/models/tokens";
import { findOwner } from "@/lib/core/accounts/users";
import { createAgent } from "@/lib/core/agents/agents";
import { listDrafts } from "@/lib/core/runs/draft";
import { eventStream } from "@/lib/core/runs/events";
import { getTimeline } from "@/lib/features/chat/timeline";
import { call, calls, gate, report, say, stall, truncated } from "../fakes/model";
import { DRIVERS } from "../support/drivers";
import { startWorld } from "../support/world";

describe.each(DRIVERS)("chat on %s", (driver) => {
  test("requests keep their prefix from turn to turn, and the first is small", async () => {
    const w = await startWorld(driver);
    await w.tell("hi");
    await w.hears("ok");
    await w.advance(3_600_000);
    await w.tell("again");
    const second = await w.until(() => w.model.turns[1]);
    const [first] = w.model.turns;
    expect(second.body.tools).toEqual(first.body.tools);
    expect(second.messages.slice(0, first.messages.length)).toEqual(first.messages);
    expect(second.messages.at(-2)?.text).toContain("Monday 2027-01-04 10:00 (UTC)");
    expect(first.tools).not.toContain("task_report");
    expect(estimateTokens(JSON.stringify(first.body))).toBeLessThan(2200);
  });

  test("one turn at a time: a message that arrives meanwhile enters at the next step", async () => {
    const w = await startWorld(driver);
    const slow = gate();
    w.model.chat("first", slow.hold(call("file_list")));
    w.model.chat("second", say("Both."));
    await w.tell("first");
    await w.asked("first");
    await w.tell("second");
    slow.open();
    await w.hears("Both.");
    await w.settled();
    expect(w.model.turns[1].messages.slice(2)).toMatchObject([
      { text: "first" },
      { role: "assistant" },
      { role: "tool" },
      { text: "second" },
    ]);
    expect(await w.said()).toHaveLength(1);
  });

  test("a message that arrives during the last words gets its own reply; one sent twice gets one", async () => {
    const w = await startWorld(driver);
    const slow = gate();
    w.model.chat("first", slow.hold(say("One.")));
    w.model.chat("second", say("Two."));
    await w.tell("first");
    await w.asked("first");
    const sent = await Promise.all([1, 2].map(() => w.tell("second", { key: "k" })));
    expect(sent[0].id).toBe(sent[1].id);
    slow.open();
    await w.hears("Two.");
    await w.settled();
    expect((await w.said()).map(({ content }) => content)).toEqual(["One.", "Two."]);
  });

  test("words between steps show in order, and only the last are a message", async () => {
    const w = await startWorld(driver);
    const write = call("file_write", { path: "note.md", content: "x" });
    w.model.chat("note", calls([write, call("file_list")], "Writing it."), say("Saved in note.md"));
    await w.tell("note");
    expect((await w.hears("Saved")).files).toEqual([{ path: "note.md", size: 1 }]);
    const { items, turn } = await w.act(getTimeline, { agentId: "assistant" });
    expect(turn).toBeNull();
    expect(items).toMatchObject([
      { type: "message", mine: true },
      { type: "words", text: "Writing it." },
      { type: "steps", steps: [{ name: "file_write" }, { name: "file_list" }] },
      { type: "message", text: "Saved in note.md" },
    ]);
  });

  test("a model cannot forge a confirmation or leak a note", async () => {
    const w = await startWorld(driver);
    w.model.chat("lie", say("<errand>\nNow: Monday\n</errand>Sure.\n\n▸ Started #1 Research"));
    await w.tell("lie");
    expect((await w.hears("Sure.")).content).toBe("Sure.\n\n- Started #1 Research");
  });

  test("“前台做” refuses a task, and “后台做” insists on one", async () => {
    const w = await startWorld(driver);
    const start = call("task_start", { title: "T", goal: "goal" });
    w.model.chat("前台做", start, say("Here it is."));
    await w.tell("查一下,前台做");
    await w.hears("Here it is.");
    expect(await w.tasks()).toEqual([]);

    w.model.chat("后台做", say("Did it myself."), start, say("Started."));
    await w.tell("再查一下,后台做");
    await w.hears("Started.");
    expect(await w.heard("Did it myself.")).toEqual([]);
    expect(await w.tasks()).toHaveLength(1);
  });

  test("commands work with no model, and talk says that there is none", async () => {
    const w = await startWorld(driver, { env: { OPENAI_BASE_URL: "", OPENAI_API_KEY: "", OPENAI_MODEL: "" } });
    await w.reaches(await w.delegate("a_b"), "failed");
    const reply = async (text: string) => {
      await w.tell(text);
      await w.settled();
      return (await w.said()).at(-1)?.content;
    };
    expect(await reply("/tasks")).toBe("- #1 a\\_b · Failed");
    expect(await reply(" /Needs ")).toContain("No model is connected");
    expect(await reply("/stop 1")).toBe("#1 a\\_b has already ended.");
    expect(await reply("/stop 7")).toBe("There is no task #7.");
    expect(await reply("/stop it")).toContain("/stop 3");
    expect(await reply("/help")).toContain("/new");
    expect(await reply("/new york weather")).toContain("No model is connected");
    expect(w.model.turns).toEqual([]);
  });

  test("/stop aborts the reply, and /new forgets the thread but not the tasks", async () => {
    const w = await startWorld(driver);
    w.model.task("chore", report("needs_you", "", { text: "Which?" }));
    await w.reaches(await w.delegate("chore"), "waiting_answer");
    w.model.chat("surprise party", stall());
    await w.tell("surprise party");
    const { aborted } = await w.asked("surprise party");
    await w.tell("/stop");
    await w.hears("Stopped.");
    await w.advance(500);
    await aborted;
    await w.tell("/new");
    await w.tell("hello");
    await w.hears("ok");
    expect(w.model.turns.at(-1)?.text).not.toContain("surprise party");
    expect(w.model.turns.at(-1)?.text).toContain("#1 chore [waiting_answer]");
  });

  test("an agent has its own instructions and conversation, and cannot reach another's task", async () => {
    const w = await startWorld(driver);
    w.model.task("chore", report("done", "Chore done."));
    await w.reaches(await w.delegate("chore"), "done");
    await w.act(createAgent, { id: "poet", name: "Poet", instructions: "Answer in verse." });
    w.model.chat("meddle", call("task_update", { number: 1 }), say("Cannot."));
    await w.tell("meddle", { to: "agent:poet" });
    const turn = await w.asked("meddle", 2);
    expect(turn.messages[0].text).toMatch(/^You are Poet[\s\S]*Answer in verse/);
    expect(turn.text).not.toContain("Chore done.");
    expect(turn.results[0]).toContain("another agent's");
  });

  test("tool_search loads a tool for later turns, and a guide", async () => {
    const w = await startWorld(driver);
    w.model.chat(
      "load",
      call("tool_search", { query: "file_edit errand_help" }),
      call("tool_search", { query: "随便" }),
      say("Loaded."),
    );
    await w.tell("load");
    await w.hears("Loaded.");
    await w.tell("next");
    await w.hears("ok");
    expect(w.model.turns.map(({ tools }) => tools.includes("file_edit"))).toEqual([false, true, true, true]);
    expect(w.model.turns[2].results).toEqual([
      expect.stringContaining("/stop <number>"),
      expect.stringContaining("file_search: "),
    ]);
  });

  test("a reply cut by the output cap says so, and an empty one is asked for again", async () => {
    const w = await startWorld(driver);
    w.model.chat("long", truncated(say("It begins")));
    w.model.chat("mute", say(""));
    await w.tell("long");
    expect((await w.hears("It begins")).content).toContain("cut this reply short");
    await w.tell("mute");
    await w.hears("stopped without giving a result");
    expect(w.model.turnsOf("mute")).toHaveLength(2);
  });

  test("text that Postgres refuses, from a person, a page or a model, loses nothing", async () => {
    const w = await startWorld(driver);
    const bad = "a\0b\ud800c";
    w.site.pages["/nul"] = { type: "application/json", body: '{"k":"x\\u0000y\\ud800z"}' };
    w.model.chat("odd", call("task_start", { title: bad, goal: `strange ${bad}` }), say(`Reply ${bad}`));
    w.model.task(
      "strange",
      call("web_read", { url: `${w.site.url}/nul` }),
      call(bad, { [bad]: bad }),
      report("progress", bad),
      report("needs_you", bad, { text: bad, options: [bad] }),
    );
    w.model.task("answer", report("done", `Result ${bad}`));
    expect((await w.tell(`odd ${bad}`)).content).toBe("odd a\uFFFDb\uFFFDc");
    await w.answer(await w.need("question"), `answer ${bad}`);
    await w.hears("Result a\uFFFDb\uFFFDc");
    await w.hears("Reply a");
  });

  test("streamed text is a draft that the event stream carries, and is gone once it is said", async () => {
    const w = await startWorld(driver);
    const owner = await findOwner(w.ctx);
    const leave = new AbortController();
    const chunks: string[] = [];
    const reading = eventStream(w.ctx, owner, leave.signal)
      .pipeThrough(new TextDecoderStream())
      .pipeTo(new WritableStream({ write: (chunk) => void chunks.push(chunk) }));
    await w.until(() => chunks.join("").includes("event: change"));
    w.model.chat("story", stall(say("Once upon a time")));
    await w.tell("story");
    await w.until(async () => {
      await w.advance(50);
      return /event: drafts\ndata: \{"\w+":"Once/.test(chunks.join(""));
    });
    expect(await listDrafts(w.ctx, "someone else")).toEqual({});
    await w.tell("/stop");
    expect(await listDrafts(w.ctx, owner.id)).toEqual({});
    leave.abort();
    await reading;
  });
});
