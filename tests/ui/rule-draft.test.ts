import { expect, test } from "vitest";
import { changesOf, draftOf, fieldsOf } from "@/app/(main)/rules/_editor/draft";
import { DEFAULT_OPTIONS, Draft, type Kind } from "@/lib/features/rules/fields";
import { resolveSchedule, type Schedule } from "@/lib/features/rules/schedule/schedule";

const now = new Date("2027-01-05T03:10:00Z");
const timezone = "Asia/Shanghai";
const EVERY: Schedule = { type: "every", minutes: 90, from: "2027-01-01T00:07:13.000Z", timezone };
const SCHEDULES: Schedule[] = [
  EVERY,
  { type: "once", at: "2026-12-31T16:00:00.000Z", timezone },
  { type: "workdays", time: "08:30", timezone },
  { type: "weekly", days: [1, 7], time: "00:00", timezone },
  { type: "cron", expression: "0 9 L * *", timezone },
];

function draftWith(schedule: Schedule, kind: Kind = "check") {
  const rule = { agentId: "assistant", kind, text: "Look", mode: "act", conversationId: "c1", schedule } as const;
  return draftOf({ ...DEFAULT_OPTIONS, ...rule }, now);
}

test.each(SCHEDULES)("a $type schedule comes out of the editor as it went in", (schedule) => {
  const sent = Draft.parse({ agentId: "assistant", kind: "check", ...fieldsOf(draftWith(schedule), schedule) });
  expect(resolveSchedule(sent.schedule, { now, timezone: "UTC" })).toEqual(schedule);
});

test.each(SCHEDULES)("new words alone do not resend a $type schedule", (schedule) => {
  const start = draftWith(schedule);
  expect(changesOf(start, { ...start, text: "Look again" }, schedule)).toEqual({ text: "Look again" });
});

test("an interval starts over only when its length changes", () => {
  const start = draftWith(EVERY);
  const typed = (minutes: string) => changesOf(start, { ...start, when: { ...start.when, minutes } }, EVERY);
  expect(typed(" ９０ ")).toEqual({});
  expect(typed("30")).toEqual({ schedule: { type: "every", minutes: 30, timezone } });
});

test.each([
  ["reminder", []],
  ["task", ["files", "monthlyBudgetUsd", "runBudgetUsd"]],
  ["check", ["model", "monthlyBudgetUsd", "pages", "runBudgetUsd", "timeLimitMinutes"]],
] as const)("a %s is sent only the options that it takes", (kind, options) => {
  const { text, mode, schedule, conversationId, ...sent } = fieldsOf(draftWith(EVERY, kind));
  expect(Object.keys(sent).sort()).toEqual(options);
});
