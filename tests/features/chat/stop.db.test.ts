import { expect, test } from "vitest";
import { findOwner } from "@/lib/core/accounts/users";
import { listDrafts } from "@/lib/core/runs/draft";
import { openSideChat } from "@/lib/features/chat/conversations/open";
import { stopReply } from "@/lib/features/chat/stop";
import { getTimeline } from "@/lib/features/chat/timeline";
import { perform } from "@/lib/platform/operation";
import { call, say, stall } from "../../fakes/model";
import { addHook } from "../../support/hooks";
import { startWorld } from "../../support/world";

test("a stop ends only its own turn, keeps what was written, and leaves no approval or held message open", async () => {
  const w = await startWorld("embedded");
  const owner = await findOwner(w.ctx);
  const turn = () => w.until(async () => (await w.act(getTimeline, { agentId: "assistant" })).turn);
  const said = async () => (await w.said()).map(({ content }) => content);
  w.model.chat("a story", stall(say("Once upon a time\n\n▸ Paid the bill")));
  await w.tell("a story");
  const { aborted } = await w.asked("a story");
  await w.until(async () => {
    await w.advance(150);
    return Object.values(await listDrafts(w.ctx, owner.id))[0]?.includes("bill");
  });
  const { conversationId: id, runId } = await turn();

  await expect(perform(w.ctx, { ...owner, id: "another" }, stopReply, { id })).rejects.toMatchObject({
    code: "not_found",
  });
  expect(await w.act(stopReply, { id, runId })).toEqual({ stopped: true });
  expect(await w.act(stopReply, { id })).toEqual({ stopped: false });
  await w.advance(500);
  await aborted;
  // The model's own line cannot pass for a receipt.
  expect(await said()).toEqual(["Once upon a time\n\n- Paid the bill", "Stopped."]);
  w.model.chat("which bill", say("None."));
  await w.tell("which bill", { conversationId: (await w.act(openSideChat, { id })).id });
  expect((await w.asked("which bill")).text).toMatch(/a story[\s\S]*Once upon a time/);

  w.model.chat("go on", call("http_request", { method: "POST", url: `${w.site.url}/order`, body: "tea" }));
  await w.tell("go on");
  expect((await w.asked("go on")).text).toMatch(/stopped your reply[\s\S]*Once upon a time[\s\S]*go on/);
  await w.need("approval");
  expect(await w.act(stopReply, { id, runId })).toEqual({ stopped: false });
  expect(await w.needs()).toHaveLength(1);
  expect(await w.act(stopReply, { id })).toEqual({ stopped: true });
  await w.settled();
  expect(await w.needs()).toEqual([]);
  expect(w.site.visits).toEqual([]);

  const hook = await addHook(w, "Slow", ["message"], () => "hold");
  const asked = w.model.turns.length;
  for (const text of ["held", "behind it"]) await w.tell(text);
  await w.until(() => hook.held[0]);
  expect([await w.act(stopReply, { id }), await w.act(stopReply, { id })]).toEqual([
    { stopped: true },
    { stopped: false },
  ]);
  hook.held[0].end("{}");
  await w.settled();
  expect(
    (await w.act(getTimeline, { agentId: "assistant" })).items.filter(
      (item) => item.type === "message" && item.screening,
    ),
  ).toMatchObject([
    { text: "held", screening: "stopped" },
    { text: "behind it", screening: "stopped" },
  ]);
  expect([w.model.turns.length, hook.events.length]).toEqual([asked, 1]);
});
