import { expect, test } from "vitest";
import { createGate, PRIORITIES } from "@/lib/platform/db/gate";

test("waiters pass by priority, then in order of arrival", async () => {
  const gate = createGate(1);
  const order: string[] = [];
  const arrivals = [1, 2].flatMap((round) => PRIORITIES.toReversed().map((priority) => ({ priority, round })));
  await Promise.all(
    arrivals.map(({ priority, round }) => gate.pass(priority, async () => order.push(priority + round))),
  );
  expect(order.join(" ")).toBe("background1 inbound1 inbound2 reminder1 reminder2 chat1 chat2 background2");
});

test("no more than the width are inside, and a failure frees its place", async () => {
  const gate = createGate(3);
  let inside = 0;
  let most = 0;
  const work = async () => {
    most = Math.max(most, ++inside);
    await new Promise(setImmediate);
    inside -= 1;
    throw new Error("failed");
  };
  const results = await Promise.allSettled(Array.from({ length: 20 }, () => gate.pass("chat", work)));
  expect({ most, ended: results.length }).toEqual({ most: 3, ended: 20 });
});
