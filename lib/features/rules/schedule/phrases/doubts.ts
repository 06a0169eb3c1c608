import { readDuration } from "@/lib/features/rules/schedule/duration";
import { NUMERAL } from "@/lib/features/rules/schedule/numerals";
import type { Piece } from "./pieces";
import type { Said } from "./said";

/* Signs that the reminder's words say more about its time than was understood. */

function anyOf(...sources: string[]): RegExp {
  return new RegExp(sources.join("|"));
}

const CHANGES_ANY_TIME = anyOf(
  `提前 ?(?:${NUMERAL}|半)|农历|阴历|(?:北京|美东|美西|东部|西部|美国|英国|纽约|伦敦|东京|日本|当地)时间`,
  "\\b(?:min(?:ute)?s?|hours?|days?|weeks?) (?:before|earlier|early|ahead)\\b",
  "^(?:utc|gmt|[ecmp][sd]?t|ces?t|bst|jst|ist|sgt|hkt|aest|eastern|pacific|(?:beijing|china|london|uk|new york|tokyo|berlin|paris|sydney|india|singapore|central|mountain) time)\\b",
);
const DAY = anyOf(
  `[下上这本]个?(?:周|星期|礼拜|月)(?!.?的)|周末|月初|年底|明年|昨天|过几天|元旦|春节|除夕|国庆|中秋|端午|清明|圣诞|^${NUMERAL}[月号日]`,
  "\\b(?:next|this|coming) (?:week|weekend|month|year)\\b(?!')|\\byesterday\\b|\\bthe \\d\\d?(?:st|nd|rd|th)$",
  "\\b(?:on|at) (?:christmas|new year|easter|thanksgiving)\\b|\\bin (?:january|february|march|april|may|june|july|august|september|october|november|december)\\b",
  "(?:^|\\bon )\\d\\d?[/.-]\\d|\\d[/.-]\\d\\d?$|\\bin (?:a )?(?:few|couple)\\b|^(?:next|every|each)\\b",
);
const REPEAT = anyOf(
  `^每(?![日周月]\\S)|每隔|每个?(?:周|星期|月|年)(?: |$)|每${NUMERAL}`,
  "\\bevery (?:other|week|month|year|\\d)|\\b(?:weekly|monthly|yearly|hourly)$",
);
const CLOCK = anyOf(
  "^(?:at|after|before|around|by|early|late|first thing)\\b|^\\d{1,4}(?: |$|[.:h]\\d)|\\d:\\d|\\bat \\d|o'?clock",
  "\\b(?:half|quarter) (?:past|to)\\b|\\b(?:after|before|at) (?:breakfast|lunch|dinner|work|bed)|下班|[饭睡][前后]|^[早晚] ",
);
const LIMITS_REPEAT = anyOf(
  "\\b(?:except|until|till|starting|excluding|(?:from|between) \\d)|^(?:of|twice|\\w+ times)\\b",
  `除了|除外|直到|为止|^(?:早中?晚|${NUMERAL} ?[次遍])`,
);

/** What may not come straight after the time: "3点前", "8点5", "9am-5pm", "at 8 and 20", "15:00+08:00". */
const CONTINUES =
  /^(?:[\d十]|[一二三四五六七八九] | 半 |[:.]\d|[之以][前后]|[前后](?![往台端门院])|[差过多] ?[\d一二三四五十 ]| ?(?:[-+~–到至和或及、&/]|(?:to|and|or)\b) ?\d)/;
const JOINS = /^[ ,]?(?:[-~–到至和或及、&/]|to|and|or) ?$/;

/** Whether the text straight after the time's last piece still belongs to it. */
export function goesOn(text: string, end: number, next: Piece | undefined): boolean {
  return CONTINUES.test(text.slice(end, end + 10)) || (next !== undefined && JOINS.test(text.slice(end, next.start)));
}

/** `others` are the pieces within `words`. They matter only where they say something that `said` does not. */
export function leavesDoubt(said: Said, words: string, others: Said[]): boolean {
  if (CHANGES_ANY_TIME.test(words)) return true;
  if (said.repeat ? LIMITS_REPEAT.test(words) : REPEAT.test(words)) return true;
  if (!said.repeat && others.some((other) => other.repeat)) return true;
  const hasDay = said.repeat ?? said.wait ?? said.dates ?? said.weekdays;
  if (!hasDay && (DAY.test(words) || others.some((other) => other.dates ?? other.weekdays ?? other.wait))) return true;
  if (said.wait && readDuration(said.wait)?.elapsed) return false;
  if (!said.clock) return CLOCK.test(words) || others.some((other) => other.clock ?? other.period ?? other.wait);
  return !said.period && said.clock.form !== "24h" && said.clock.hour <= 12 && others.some((other) => other.period);
}
