import { data, inert } from "@/lib/core/runs/markup";
import { describeRepeat } from "@/lib/features/planner/calendar/describe";
import { seriesIn } from "@/lib/features/planner/calendar/recurrence";
import { rulesAbout } from "@/lib/features/rules/topic";
import type { Scope } from "@/lib/platform/ctx";
import type { Actor } from "@/lib/platform/operation";
import { clip, oneLine } from "@/lib/platform/text";
import { dateText, timeText, wallAt } from "@/lib/platform/wall";
import { timeOf } from "./confirmation";
import { isOutside, labelOf, type StoredItem, subjectOf } from "./item";

const TITLE_LENGTH = 80;
const URL_LENGTH = 300;
const TEXT_LENGTH = 6_000;

/** What a line needs of an item. */
export type Lined = Pick<
  StoredItem,
  | ("number" | "type" | "status" | "title" | "location" | "url" | "notes")
  | ("dueAt" | "startAt" | "endAt" | "timezone" | "allDay" | "recurrence")
>;

/** As a model writes a time back, with the weekday that it would get wrong. */
function local(at: number, zone: string, allDay = false): string {
  const wall = wallAt(at, zone);
  return `${new Date(wall).toUTCString().slice(0, 3)} ${dateText(wall)}${allDay ? "" : ` ${timeText(wall)}`}`;
}

function timeFacts(item: Lined, now: Date, zone: string): string[] {
  const time = timeOf(item, now, zone);
  if (!time) return [];
  const first = local(time.at, zone, time.allDay);
  if (time.kind === "deadline")
    return [`${item.status === "open" && time.at < now.getTime() ? "was " : ""}due ${first}`];
  const last = local(time.allDay ? time.end - 1 : time.end, zone, time.allDay);
  const until =
    last === first ? "" : ` to ${last.slice(0, -6) === first.slice(0, -6) && !time.allDay ? last.slice(-5) : last}`;
  const series = seriesIn(item);
  const repeat = series && describeRepeat(series, "en");
  return repeat ? [`next ${first}${until}`, `repeats: ${repeat}`] : [first + until];
}

/** An item as a model is shown it. */
export function lineOf(item: Lined, reminders: Date[], now: Date, zone: string): string {
  const { type, status, title, location, url, notes } = item;
  const facts = [
    `${labelOf(item)} ${type}${status === "open" ? "" : `, ${status}`}: ${clip(oneLine(title), TITLE_LENGTH)}`,
    ...timeFacts(item, now, zone),
    location && `at ${clip(oneLine(location), TITLE_LENGTH)}`,
    reminders.length > 0 && `remind ${reminders.map((at) => local(at.getTime(), zone)).join(", ")}`,
    url && clip(url, URL_LENGTH),
    notes && "has notes",
  ];
  return facts.filter(Boolean).join(" | ");
}

/** Lines for a model, and whether they hold outside text. */
export type Shown = { text: string; untrusted: boolean };

/** `dated` says when each was closed. */
export async function linesOf(
  scope: Scope,
  user: Actor,
  items: StoredItem[],
  whole = false,
  dated = false,
): Promise<Shown> {
  const rules = await rulesAbout(scope, user.id, items.map(subjectOf));
  const lines = items.flatMap((item) => {
    const times = rules.flatMap(({ about, dueAt }) => (about === subjectOf(item) && dueAt) || []);
    times.sort((a, b) => a.getTime() - b.getTime());
    return [
      lineOf(item, times, scope.clock.now(), user.timezone) +
        (dated && item.closedAt ? ` | closed ${local(item.closedAt.getTime(), user.timezone)}` : ""),
      whole && item.words && `The person wrote: ${clip(item.words, TEXT_LENGTH)}`,
      whole && item.notes && `Notes: ${clip(item.notes, TEXT_LENGTH)}`,
    ];
  });
  return { text: inert(lines.filter(Boolean).join("\n")), untrusted: items.some(isOutside) };
}

/** The loop marks only what a tool gives outside its transaction. */
export function markedIfOutside({ text, untrusted }: Shown): Shown {
  return { text: untrusted ? data(text) : text, untrusted };
}
