import fc from "fast-check";
import { expect, test } from "vitest";
import { ThinkingFilter } from "@/lib/adapters/models/thinking";
import { say } from "@/tests/fakes/model";
import { replyOf, rig, stored, user } from "./rig";

test.each([
  ["possible", "<think>a < b</think>\n\nYes 🌧", "Yes 🌧"],
  ["never", "One <think>hm</think>two<think>unfinished", "One two"],
  ["likely", "hm, so</think>\nYes", "Yes"],
  ["likely", "No thinking today", "No thinking today"],
  ["possible", "Use `<think>` and `</think>`, or <th>, or <thin", "Use `<think>` and `</think>`, or <th>, or <thin"],
] as const)("where bare thinking is %s, %j shows only %j however it is cut", (bare, sent, shown) => {
  const property = fc.property(fc.infiniteStream(fc.integer({ min: 1, max: 9 })), (lengths) => {
    const filter = new ThinkingFilter(bare);
    for (let at = 0; at < sent.length; ) {
      const end = at + lengths.next().value;
      filter.push(sent.slice(at, end));
      expect(shown.startsWith(filter.visible)).toBe(true);
      at = end;
    }
    expect(filter.end(false)).toBe(shown);
  });
  fc.assert(property, { seed: 1 });
});

test("thinking that hits the cap before its closing tag is not an answer", () => {
  const filter = new ThinkingFilter("likely");
  filter.push("hm, so");
  expect(filter.end(true)).toBe("");
});

test("an unknown model that sent only a closing tag is held back from then on", async () => {
  const { model, send } = await rig({ profile: "vllmUnparsed", name: "house-model" });
  model.chat("go", say("One"), say("Two"));
  const first = replyOf(await send());
  const heard: string[] = [];
  await send({ turns: [user("go"), ...stored(first), user("more")] }, { onText: (text) => heard.push(text) });
  expect([first.text, ...heard]).toEqual(["One", "T", "Two"]);
});
