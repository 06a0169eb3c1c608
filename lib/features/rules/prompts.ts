import type { Agent } from "@/lib/core/agents/agents";
import { filesOf } from "@/lib/core/conversations/messages";
import { closingOf, data, inert, localTime, note } from "@/lib/core/runs/markup";
import { callerLine, LANGUAGES } from "@/lib/features/tasks/prompts";
import type { Firing, Message } from "@/lib/platform/db/generated/client";
import type { Actor } from "@/lib/platform/operation";
import { clip } from "@/lib/platform/text";
import { type Kind, scheduleIn, zoneOf } from "./fields";
import type { Page } from "./pages";
import type { StoredRule } from "./rule";
import { describeSchedule } from "./schedule/describe";

const REPORT_LENGTH = 1_000;
const RESULT_LENGTH = 4_000;
/** Characters of all of a rule's pages together. */
const PAGES_LENGTH = 20_000;

const CHECKING = `- Look at how things stand now. Use the pages that you are given; read or search only for what they lack. Your budget allows a few calls. Never invent a fact, a figure or a link.
- If the rule's condition is not met, or the person has already been told this finding, report "done" with no message. That is the usual end. Never send "no change".
- Otherwise report "done" with a message of a sentence or two, with a link to the source. Say what changed: "¥199, was ¥259".
- A rule that asks for something every time, such as the day's weather, always has a message. Put the date in it, since a word-for-word repeat is dropped.
- If you could not see what the rule asks about, report "failed" and say why. Silence would tell the person that all is well.
- With "done", give \`state\` and, if the rule follows a number, \`value\`.`;

const REHEARSING = `- Do the work. Decide language, format and scope yourself, and say what you chose. Read your sources; never invent a fact, a figure or a link.
- End with "done" and the result as its message: the answer first, with links to the sources. If you cannot do it, report "failed" and say why.`;

export function checkPrompt({ name, instructions }: Agent, kind: Kind): string {
  return `You are ${name}, a personal agent, making one run of a standing rule. The first message is the rule. Its schedule is taken care of: do this run only.
Nobody is watching or can answer you. End with task_report; nothing else that you write reaches the person.
${kind === "task" ? REHEARSING : CHECKING}
${closingOf(instructions)}`;
}

const scheduleLine = (rule: StoredRule, { dueAt }: Firing): string =>
  `Its schedule: ${describeSchedule(scheduleIn(rule), "en")}. This run is for ${localTime(dueAt, zoneOf(rule))}.`;

/** Pages as a model is shown them. Short ones leave their share to the long. */
export function pagesText(pages: Page[], room = PAGES_LENGTH): string {
  const lengths = pages.map(({ reading }) => (reading.ok ? reading.text.length : 0));
  const share = lengths
    .toSorted((a, b) => a - b)
    .reduce(
      (cap, length, index, all) =>
        length < cap && index + 1 < all.length ? cap + (cap - length) / (all.length - index - 1) : cap,
      room / pages.length,
    );
  return pages
    .map(({ url, selector, reading }) => {
      const head = inert(`${url}${selector ? `, the part "${selector}"` : ""}`);
      if (!reading.ok) return `${head} could not be read: ${inert(reading.obstacle.en)}`;
      const cut =
        reading.text.length > share
          ? "\nThat is only its start, and it may have changed further on. Unless this settles the rule, call web_read for the rest."
          : "";
      return `${head}:\n${data(clip(`${reading.title}\n${reading.text}`.trim(), Math.floor(share) + reading.title.length + 1))}${cut}`;
    })
    .join("\n");
}

type Opening = { user: Actor; rule: StoredRule; firing: Firing; now: Date; reports: Firing[]; pages: Page[] };

/** A check's first message: the rule word for word, then what it cannot see for itself. Every part has a bound. */
export function checkOpening({ user, rule, firing, now, reports, pages }: Opening): string {
  const timezone = zoneOf(rule);
  const said = reports.toReversed().map(({ dueAt, outcome, message }) => {
    const unsent = outcome === "would_send" && firing.mode === "act" ? ", a trial that the person was never sent" : "";
    return `${localTime(dueAt, timezone)}${unsent}: ${clip(message ?? "", REPORT_LENGTH)}`;
  });
  const lines = [
    `Now: ${localTime(now, timezone)}. ${scheduleLine(rule, firing)}`,
    `The person's language is that of the rule, else ${LANGUAGES[user.locale]}.`,
    rule.caller && callerLine(rule.caller),
    firing.mode === "observe" &&
      "This is a trial. Work and report as usual: your message is logged, not sent, and a call that changes anything is logged, not made.",
    said.length > 0
      ? `Your last messages, oldest first:\n${data(said.join("\n"))}`
      : "You have told the person nothing yet.",
    rule.memo && `The state that you kept:\n${data(rule.memo)}`,
    pages.length > 0 && `The rule's pages, read just now.\n${pagesText(pages)}`,
  ];
  return `${rule.caller ? inert(rule.text) : rule.text}\n\n${note(lines.filter(Boolean).join("\n"))}`;
}

/** What a rule's task is told of where it comes from. */
export function taskOrigin(rule: StoredRule, firing: Firing, last: Message | null): string {
  const folder =
    last && filesOf(last).length > 0 && "Its files are the attached ones under tasks/. Write this run's as new files.";
  const lines = [
    `The goal above is ${rule.caller ? "a" : "the person's"} standing rule. ${scheduleLine(rule, firing)} Do this run only, and always deliver a result. Nobody may be there to answer, so give any question a default.`,
    last &&
      `Your last result for it, on ${localTime(last.createdAt, zoneOf(rule))}. Keep its form, and say what has changed:\n${data(clip(last.text, RESULT_LENGTH))}`,
    folder,
  ];
  return lines.filter(Boolean).join("\n");
}
