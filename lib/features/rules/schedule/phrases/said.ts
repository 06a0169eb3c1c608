import type { ScheduleInput } from "@/lib/features/rules/schedule/schedule";

export type Period = "dawn" | "early" | "morning" | "noon" | "afternoon" | "dusk" | "night";

/** A "24h" hour is certain. A "colon" (8:30) or "spoken" one (8点, at 8) may be before or after noon. */
export type Clock = { hour: number; minute: number; form: "24h" | "colon" | "spoken" };

/** What some words say about when. Days are wall-clock midnights. */
export type Said = {
  /** Lacks its time; a cron expression has only its last three fields. */
  repeat?: ScheduleInput;
  wait?: string;
  /** The days it could mean, earliest first. None if there is no such date. */
  dates?: number[];
  /** As `dates`, for a day of the week, which may be named beside its date. */
  weekdays?: number[];
  period?: Period;
  clock?: Clock;
};

export type Here = { today: number; timezone: string };

/** One way to say a part of a time. `read` gets the pattern's groups, and gives null if they are no time after all. */
export type Saying = { pattern: RegExp; read(groups: (string | undefined)[], here: Here): Said | null };

/** Patterns match folded text (lower case, half-width, single spaces) and never end inside a word or a number. */
export function saying(source: string, read: Saying["read"]): Saying {
  return { pattern: new RegExp(`(?:${source})(?<![a-z\\d](?=[a-z\\d]))`, "y"), read };
}
