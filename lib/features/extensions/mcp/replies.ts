// From a person's answer to the reply that a server gets. Code reads it, and no model has a part.
import { z } from "zod";
import { parseJson } from "@/lib/adapters/channels/wire";
import type { Field, Question, Reply, Value } from "@/lib/adapters/mcp/question";
import { isRecord } from "@/lib/adapters/models/schema";
import { plain } from "@/lib/core/accounts/fields";
import type { Answer } from "@/lib/core/needs/kind";
import { optionIn, readAnswer } from "@/lib/core/needs/read-answer";
import { Refusal } from "@/lib/platform/errors";
import type { Locale } from "@/lib/platform/i18n";
import { readNumber } from "@/lib/platform/numbers";
import { TEXTS } from "./texts";

const MOST_OPTIONS = 8;
const DECLINE = /^(decline|拒绝)[.。!]?$/i;
const FORMATS: Record<string, [z.ZodType, string, string]> = {
  email: [z.email(), "an email address", "邮箱地址"],
  uri: [z.url(), "a web address", "网址"],
  date: [z.iso.date(), "a date such as 2027-01-31", "日期，例如 2027-01-31"],
  "date-time": [
    z.iso.datetime({ offset: true }),
    "a time such as 2027-01-31T09:00:00+08:00",
    "时间，例如 2027-01-31T09:00:00+08:00",
  ],
};

type Option = { label: string; reply: Reply };

const same = (a: string, b: string): boolean => plain(a).toLowerCase() === plain(b).toLowerCase();

/** A question for one value in words has none, since its answer might be "1". */
export function optionsOf({ url, fields }: Question, locale: Locale): Option[] {
  const t = TEXTS[locale];
  const decline: Option = { label: t.decline, reply: { action: "decline" } };
  const accept = (label: string, content?: Reply["content"]): Option => ({
    label,
    reply: { action: "accept", content },
  });
  const [field, other] = fields;
  if (!field) return [url ? accept(t.done) : accept(t.confirm, {}), decline];
  if (other) {
    const defaults = fields.flatMap(({ name, default: value }) =>
      value === undefined ? [] : [[name, value] as const],
    );
    const complete = defaults.length > 0 && fields.every((each) => !each.required || each.default !== undefined);
    return complete ? [accept(t.defaults, Object.fromEntries(defaults)), decline] : [decline];
  }
  const { name, type, choices = [] } = field;
  if (type === "boolean") return [accept(t.yes, { [name]: true }), accept(t.no, { [name]: false }), decline];
  if (type !== "string" || choices.length === 0 || choices.length > MOST_OPTIONS) return [];
  return [...choices.map(({ label, value }) => accept(label, { [name]: value })), decline];
}

function expected({ label }: Field, en: string, zh: string): Refusal {
  return new Refusal("invalid_input", `${label}: expected ${en}.`, `“${label}”应为${zh}。`);
}

function chosen(field: Field, text: string): string {
  const { choices } = field;
  if (!choices) return text;
  const labels = choices.map(({ label }) => label);
  const choice = choices.find(({ value }) => value === text) ?? choices[optionIn(labels, text) - 1];
  if (!choice) throw expected(field, `one of ${labels.join(", ")}`, `以下之一：${labels.join("、")}`);
  return choice.value;
}

function within(field: Field, size: number, en: string, zh: string): void {
  const { least, most } = field;
  if (least !== undefined && size < least) throw expected(field, `at least ${least}${en}`, `至少 ${least}${zh}`);
  if (most !== undefined && size > most) throw expected(field, `at most ${most}${en}`, `至多 ${most}${zh}`);
}

function valueFor(field: Field, given: unknown): Value {
  const text = String(given).trim();
  if (field.type === "array") {
    const items = Array.isArray(given) ? given.map(String) : text.split(/[,;，；、]/).filter((item) => item.trim());
    const values = [...new Set(items.map((item) => chosen(field, item.trim())))];
    within(field, values.length, " chosen", " 项");
    return values;
  }
  if (typeof given === "object") throw expected(field, "one value", "单个值");
  if (field.type === "boolean") {
    const option = readAnswer({ options: ["true", "false"], acceptsText: false }, { text })?.option;
    if (!option) throw expected(field, "yes or no", "“是”或“否”");
    return option === 1;
  }
  if (field.type !== "string") {
    const digits = plain(text);
    const number =
      typeof given === "number"
        ? given
        : (readNumber(digits.replace(/^-/, "")) ?? Number.NaN) * (digits.startsWith("-") ? -1 : 1);
    if (field.type === "integer" && !Number.isInteger(number)) throw expected(field, "a whole number", "整数");
    if (!Number.isFinite(number)) throw expected(field, "a number", "数字");
    within(field, number, "", "");
    return number;
  }
  const [schema, en = "", zh = ""] = (Object.hasOwn(FORMATS, field.format ?? "") && FORMATS[field.format ?? ""]) || [];
  const dated = (_all: string, ...parts: string[]): string =>
    parts
      .slice(0, 3)
      .map((part) => part.padStart(2, "0"))
      .join("-");
  const value = schema
    ? plain(text).replace(/^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)[日号]?$/, dated)
    : chosen(field, text);
  if (schema && !schema.safeParse(value).success) throw expected(field, en, zh);
  within(field, [...value].length, " characters", " 个字符");
  return value;
}

/** By field name: from a JSON object, from lines that each start with a label, or as the one value that is wanted. */
function givenIn(fields: Field[], text: string): Map<string, unknown> {
  const json = parseJson(text);
  if (
    isRecord(json) &&
    (fields.length > 1 || fields.some(({ name }) => Object.hasOwn(json, name)) || Object.keys(json).length === 0)
  )
    return new Map(Object.entries(json));
  const given = new Map<string, unknown>();
  let last: Field | undefined;
  for (const line of text.trim().split(/\r?\n/)) {
    const [, label = "", value] = /^\s*(?:[-*•] )?([^:：=]{1,200})[:：=](.*)$/.exec(line) ?? [];
    const field = fields.find((each) => same(each.label, label)) ?? fields.find((each) => same(each.name, label));
    if (field) given.set(field.name, value);
    else if (!last) break;
    else if (value !== undefined && fields.length > 1 && !value.startsWith("//"))
      throw new Refusal(
        "invalid_input",
        `Nothing called “${label.trim()}” is asked for.`,
        `表单里没有“${label.trim()}”这一项。`,
      );
    else given.set(last.name, `${given.get(last.name)}\n${line}`);
    last = field ?? last;
  }
  if (given.size > 0) return given;
  const [only, other] =
    fields.length === 1 ? fields : fields.filter((each) => each.required && each.default === undefined);
  if (only && !other) return new Map([[only.name, text]]);
  const example = `${fields[0]?.label}: …`;
  throw new Refusal(
    "invalid_input",
    `Write a line for each, such as “${example}”.`,
    `请每项写一行，例如“${example}”。`,
  );
}

/** Refuses, naming the field, an answer that the server's form would not take. */
export function replyTo(question: Question, { option, text }: Answer): Reply {
  const picked = option === null ? undefined : optionsOf(question, "en")[option - 1];
  if (picked) return picked.reply;
  if (DECLINE.test(plain(text))) return { action: "decline" };
  const given = givenIn(question.fields, text);
  const content = question.fields.flatMap((field) => {
    const value = given.get(field.name) ?? "";
    if (Array.isArray(value) || String(value).trim() !== "") return [[field.name, valueFor(field, value)] as const];
    if (field.default !== undefined) return [[field.name, field.default] as const];
    if (!field.required) return [];
    throw new Refusal("invalid_input", `${field.label}: it is required.`, `“${field.label}”是必填项。`);
  });
  return { action: "accept", content: Object.fromEntries(content) };
}
