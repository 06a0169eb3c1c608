import { settingsOf } from "@/lib/core/accounts/settings";
import { requireAgent } from "@/lib/core/agents/agents";
import { adapterOf } from "@/lib/core/conversations/channels";
import { isDiverted, limitOf } from "@/lib/core/conversations/limit";
import type { Scope } from "@/lib/platform/ctx";
import type { FileRef } from "@/lib/platform/files/types";
import type { Locale } from "@/lib/platform/i18n";
import type { Actor } from "@/lib/platform/operation";
import { escapeMarkdown } from "@/lib/platform/text";
import { calendarNote, ownDates } from "./calendar";
import { zoneOf } from "./fields";
import { addressOf, obstaclesOf, type Page } from "./pages";
import { type StoredRule, skillsOf, titleOf } from "./rule";
import { describeInstant, describeSchedule } from "./schedule/describe";
import type { Schedule } from "./schedule/schedule";
import { TEXTS } from "./texts";
import { describeListen } from "./workloads/listen";

/** A page, or the part that a selector picks, is today's value if it is no longer than this. */
const VALUE_LENGTH = 60;

/** As Markdown. Only a cron's stars need escaping, so a zone's name stays whole. */
export function scheduleOf(schedule: Schedule, locale: Locale): string {
  return describeSchedule(schedule, locale).replaceAll("*", "\\*");
}

export function fileNames(files: FileRef[]): string {
  return escapeMarkdown(files.map(({ path }) => path.slice(path.lastIndexOf("/") + 1)).join(", "));
}

function valuesOf(pages: Page[], locale: Locale): string[] {
  return pages.flatMap(({ reading, ...watch }) => {
    if (!reading.ok) return [];
    const t = TEXTS[locale].confirm;
    const value = reading.excerpt;
    return [
      value.length > VALUE_LENGTH ? t.watches(addressOf(watch)) : t.shows(addressOf(watch), escapeMarkdown(value)),
    ];
  });
}

/** What a chat with a window may fail to deliver. */
export async function limitAt(scope: Scope, user: Actor, conversationId: string): Promise<string | null> {
  const where = { conversations: { some: { id: conversationId, closed: false } } };
  const channel = await scope.db.channel.findFirst({ where, select: { id: true, kind: true } });
  const adapter = channel && adapterOf(scope, channel.kind);
  if (!channel || !adapter?.abilities.window) return null;
  return limitOf(adapter, user.locale, isDiverted(await settingsOf(scope, user.id), channel.id));
}

/** One line of Markdown, written from the stored rule, so that it says what will really happen. Any limit of its chat follows. */
export async function confirmationOf(
  scope: Scope,
  user: Actor,
  rule: StoredRule,
  verb: "made" | "changed",
  pages: Page[] = [],
): Promise<string> {
  const { locale } = user;
  const t = TEXTS[locale].confirm;
  const schedule = rule.trigger.type === "schedule" ? rule.trigger.schedule : null;
  const next = rule.state === "active" && schedule?.type !== "once" && rule.dueAt;
  const waits = rule.kind !== "reminder" && (await requireAgent(scope, user.id, rule.agentId)).backgroundPaused;
  const sentences = [
    t[verb](
      TEXTS[locale].kinds[schedule ? rule.kind : "workload"],
      `R${rule.number}`,
      escapeMarkdown(titleOf(rule)),
      schedule ? scheduleOf(schedule, locale) : escapeMarkdown(await describeListen(scope, rule, locale)),
    ),
    next && t.next(describeInstant(next, zoneOf(rule), locale)),
    rule.state !== "active" && t[rule.state],
    rule.mode === "observe" && t.observing,
    rule.options.files.length > 0 && t.uses(fileNames(rule.options.files)),
    rule.using.length > 0 && t.narrowed(escapeMarkdown(skillsOf(rule).join(" + "))),
    ...valuesOf(pages, locale),
    ...obstaclesOf(pages, locale),
    schedule && calendarNote(schedule, scope.clock.now(), await ownDates.read(scope, user.id), locale),
    waits && t.waits,
  ];
  const limit = rule.state === "active" && (await limitAt(scope, user, rule.conversationId));
  return [sentences.filter(Boolean).join(t.gap), limit].filter(Boolean).join("\n\n");
}
