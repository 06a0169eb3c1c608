import fc from "fast-check";
import { expect, test } from "vitest";
import { LEVELS } from "@/lib/core/agents/level";
import { decideVerdict, narrowed } from "@/lib/core/runs/verdict";

const OWNER = { level: "workspace", lists: [], folders: [], owner: true, exposed: false, always: [] };
const POST = { effect: "outward", outbound: true, target: "POST /a" };
const ALWAYS = { unattended: "acting", always: [{ name: "tool", target: "POST /a" }] };
const folder = (access: string) => ({ folders: [{ name: "docs", path: "/docs", access }] });

test.each([
  ["read-only reads", { level: "read-only", exposed: true }, { effect: "read" }, "allow"],
  ["read-only keeps its own record", { level: "read-only" }, { effect: "write", bookkeeping: true }, "allow"],
  ["read-only asks to write", { level: "read-only" }, { effect: "write" }, "ask"],
  ["workspace writes in its folder", { exposed: true }, { effect: "write" }, "allow"],
  ["workspace asks to go outward", {}, { effect: "outward", bookkeeping: true }, "ask"],
  ["workspace asks to use a secret", {}, { effect: "read", outbound: true }, "ask"],
  ["the owner is asked about the host", {}, { effect: "read", host: true }, "ask"],
  ["another user is refused the host", { owner: false, level: "full" }, { effect: "read", host: true }, "refuse"],
  ["full acts on the host", { level: "full", exposed: true }, { effect: "outward", host: true }, "allow"],
  ["full posts", { level: "full" }, POST, "allow"],
  ["full asks to post after a page", { level: "full", exposed: true }, POST, "ask"],
  ["full asks to pay", { level: "full" }, { ...POST, does: "payment" }, "ask"],
  ["full asks to write to someone", { level: "full" }, { ...POST, does: "message" }, "ask"],
  ["full asks to delete a folder", { level: "full" }, { effect: "outward", does: "recursive_delete" }, "ask"],
  ["a rule of a full agent asks to post", { level: "full", unattended: "acting" }, POST, "ask"],
  ["a standing approval covers its target", { ...ALWAYS, exposed: true }, POST, "allow"],
  ["a standing approval covers no other", ALWAYS, { ...POST, target: "POST /b" }, "ask"],
  ["a standing approval covers no delete", ALWAYS, { ...POST, does: "delete" }, "ask"],
  ["a standing approval ends with the level", { ...ALWAYS, level: "read-only" }, POST, "ask"],
  ["an observing rule is refused a write", { unattended: "observing" }, { effect: "write" }, "refuse"],
  [
    "a writable folder is written at any level",
    { level: "read-only", ...folder("write") },
    { effect: "write", folder: "docs" },
    "allow",
  ],
  ["a read-only folder is not", { level: "full", ...folder("read") }, { effect: "write", folder: "docs" }, "refuse"],
  ["an allow list grants nothing", { lists: [{ allow: ["tool"], ask: [] }] }, POST, "ask"],
])("%s", (_, standing, action, ruling) => {
  expect(decideVerdict({ ...OWNER, ...standing }, { tool: "tool", ...action }).ruling).toBe(ruling);
});

const maybe = (...values) => fc.constantFrom(undefined, ...values);
const patterns = fc.subarray(["a_one", "a_two", "a_*", "b", "*"]);
const lists = fc.record({ allow: fc.option(patterns, { freq: 2 }), ask: fc.oneof(fc.constant([]), patterns) });
const permissions = fc.record({
  level: fc.constantFrom(...LEVELS),
  lists: fc.array(lists, { maxLength: 2 }),
  folders: fc.array(
    fc.record({
      name: fc.constant("docs"),
      path: fc.constantFrom("/x", "/y"),
      access: fc.constantFrom("none", "read", "write"),
    }),
    { maxLength: 1 },
  ),
});
const worker = fc.record({
  owner: fc.boolean(),
  exposed: fc.boolean(),
  unattended: maybe("acting", "observing"),
  always: fc.subarray(["a_one", "a_two", "b"].map((name) => ({ name, target: "here" }))),
});
const action = fc.record({
  tool: fc.constantFrom("a_one", "a_two", "b"),
  effect: fc.constantFrom("read", "write", "outward"),
  bookkeeping: maybe(true),
  host: maybe(undefined, true),
  outbound: maybe(true),
  repeats: maybe(undefined, undefined, true),
  does: fc.oneof(fc.constant(undefined), maybe("delete", "recursive_delete", "payment", "message", "widen")),
  uses: maybe(undefined, ["b"]),
  target: maybe("here", "there"),
  folder: maybe(undefined, "docs"),
});
const OPTIONS = { seed: 4, numRuns: 20_000 };
const width = (standing, call) => ["refuse", "ask", "allow"].indexOf(decideVerdict(standing, call).ruling);

test("a run may do no more than what it began with allows, nor than what holds now", () => {
  fc.assert(
    fc.property(permissions, permissions, worker, action, (began, now, who, call) => {
      const both = width({ ...narrowed(began, now), ...who }, call);
      return both <= width({ ...began, ...who }, call) && both <= width({ ...now, ...who }, call);
    }),
    OPTIONS,
  );
});

test("no list, lower level, outside text, other user or rule ever widens a verdict", () => {
  fc.assert(
    fc.property(permissions, worker, action, lists, (held, who, call, added) => {
      const standing = { ...held, ...who };
      const narrower = [
        { lists: [...held.lists, added] },
        { level: LEVELS[Math.max(LEVELS.indexOf(held.level) - 1, 0)] },
        { exposed: true },
        { owner: false },
        { always: [] },
        { folders: [] },
        { unattended: "observing" },
        { unattended: who.unattended ?? "acting", always: [] },
      ];
      return narrower.every((change) => width({ ...standing, ...change }, call) <= width(standing, call));
    }),
    OPTIONS,
  );
});

test("whatever the settings, some things are never done unasked", () => {
  fc.assert(
    fc.property(permissions, worker, action, (held, who, call) => {
      const verdict = decideVerdict({ ...held, ...who }, call);
      const stands = verdict.reason === "always" || (verdict.ruling === "ask" && verdict.standable);
      if (stands) expect([who.unattended, call.does ?? "message"]).toEqual(["acting", "message"]);
      if (call.host && !who.owner) expect(verdict.ruling).toBe("refuse");
      if (who.unattended === "observing") expect(verdict.ruling).not.toBe("ask");
      if (verdict.ruling !== "allow" || stands) return;
      expect([call.does ?? "delete", call.repeats, call.outbound && who.exposed]).toEqual([
        "delete",
        undefined,
        call.outbound && false,
      ]);
      if (call.effect === "outward" || call.host || call.outbound)
        expect([held.level, who.unattended]).toEqual(["full", undefined]);
      if (who.unattended === "observing" && !call.bookkeeping) expect(call.effect).toBe("read");
    }),
    OPTIONS,
  );
});
