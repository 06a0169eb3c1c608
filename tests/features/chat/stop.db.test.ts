import { expect, test } from "vitest";
import { findOwner } from "@/lib/core/accounts/users";
import { listDrafts } from "@/lib/core/runs/draft";
import { stopReply } from "@/lib/features/chat/stop";
import { getTimeline } from "@/lib/features/chat/timeline";
import { perform } from "@/lib/platform/operation";
import { call, say, stall } from "../../fakes/model";
import { startWorld } from "../../support/world";

test("a stop ends only its own turn, keeps what was written, and leaves no approval open", async () => {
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
});
