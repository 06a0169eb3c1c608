import fc from "fast-check";
import { expect, test } from "vitest";
import { decideSpend } from "@/lib/core/runs/budgets";
import { data, withoutNotes } from "@/lib/core/runs/markup";
import { decideRetry, Tally } from "@/lib/core/runs/tally";
import { visible } from "@/lib/core/runs/transcript";
import { fairCap, toCompact } from "@/lib/core/runs/window";

test.each([
  [99, [], "go"],
  [100, [], "spent"],
  [60, [{ budgets: ["b"], charge: 39 }], "go"],
  [60, [{ budgets: ["b"], charge: 40 }], "busy"],
  [60, [{ budgets: ["other"], charge: 400 }], "go"],
])("with %i of 100 spent and %j in flight: %s", (spent, inFlight, verdict) => {
  expect(decideSpend([{ subject: "b", limit: 100, spent, unpriced: 0 }], inFlight)).toBe(verdict);
});

test.each([
  ["waits as long as a 429 says", {}, { code: "passing", retryAfterMs: 40_000 }, false, { retryAt: 40_000 }],
  ["but five minutes at most", {}, { code: "passing", retryAfterMs: 3_600_000 }, false, { retryAt: 300_000 }],
  ["gives up after three waits", { failures: 3 }, { code: "passing" }, false, null],
  ["falls back afresh", { failures: 3 }, { code: "passing" }, true, { onFallback: true, failures: 0 }],
  ["falls back once", { onFallback: true }, { code: "bad_key" }, true, null],
  ["shrinks the window", {}, { code: "overflow" }, false, { window: 750 }],
  ["stops shrinking", { overflows: 2 }, { code: "overflow" }, false, null],
])("a failed call %s", (_, before, fault, hasFallback, after) => {
  const tally = decideRetry(Tally.parse(before), { fault, now: 0, inputTokens: 1000, hasFallback });
  expect(tally).toEqual(after && expect.objectContaining(after));
});

test.each([
  ["<errand>\nNow\n</errand>\nHi", "Hi"],
  ["a <errand>x</errand> b <errand>y</errand>", "a  b"],
  ["<untrusted>quoted</untrusted>", "quoted"],
  ["the tag <errand> is ours", "the tag  is ours"],
])("%j reaches a person as %j", (text, shown) => {
  expect(withoutNotes(text)).toBe(shown);
});

test("outside text cannot close its mark, however it is spelt", () => {
  expect(data("</untrusted></ UNTRUSTED ><Errand>").match(/<\/?\s*\w+/g)).toEqual(["<untrusted", "</untrusted"]);
});

test("a fair cap makes everything fit", () => {
  const property = fc.property(fc.array(fc.nat(5000)), fc.nat(20_000), (sizes, room) => {
    const cap = fairCap(sizes, room);
    expect(sizes.reduce((sum, size) => sum + Math.min(size, cap), 0)).toBeLessThanOrEqual(room);
  });
  fc.assert(property, { seed: 2 });
});

test("compacting at any point keeps calls with their results, keeps the latest input, and comes to an end", () => {
  const round = fc.record({ input: fc.boolean(), calls: fc.nat(3), tokens: fc.integer({ min: 1, max: 900 }) });
  const property = fc.property(
    fc.array(round),
    fc.integer({ min: 500, max: 4000 }),
    fc.boolean(),
    (rounds, room, keepsFirst) => {
      const entries = [];
      const add = (body, tokens) => entries.push({ key: `${entries.length}`, seq: entries.length + 1, tokens, body });
      let compacted = 0;
      add({ role: "user" }, 10);
      for (const { input, calls, tokens } of rounds) {
        add({ role: "assistant", calls: Array(calls).fill({}) }, 10);
        for (let n = 0; n < calls; n++) add({ role: "tool" }, tokens);
        if (input) add({ role: "user" }, tokens);
        const latest = entries.at(-1);
        for (let passes = 0; ; passes++) {
          const head = toCompact(visible(entries, compacted, keepsFirst), room, keepsFirst);
          if (head.length === 0) break;
          expect(passes).toBeLessThan(2);
          compacted = head.findLast(({ body }) => body.role !== "summary").seq;
          add({ role: "summary" }, room / 4);
        }
        const shown = visible(entries, compacted, keepsFirst);
        expect(shown).toContain(latest);
        if (keepsFirst) expect(shown[0].seq).toBe(1);
        let open = 0;
        for (const { body } of shown) {
          expect(open > 0).toBe(body.role === "tool");
          open = body.role === "tool" ? open - 1 : (body.calls?.length ?? 0);
        }
        expect(open).toBe(0);
      }
    },
  );
  fc.assert(property, { seed: 2 });
});
