import { Refusal } from "@/lib/platform/errors";
import { type Words, words } from "@/lib/platform/i18n";
import { clip, oneLine, storable } from "@/lib/platform/text";
import { readAllowed } from "./tool-names";

export const MANIFEST = "SKILL.md";

const NAME_LENGTH = 64;
const DESCRIPTION_LENGTH = 1_024;
/** It bounds the YAML parser's work, and with `DEEPEST` its recursion. */
const FIELD_LENGTH = 8_000;
const DEEPEST = 200;

const OPENS = /^\s*---[ \t]*\n/;
const CLOSES = /^(?:---|\.\.\.)[ \t]*$/m;
const FIELD = /^["']?([\p{L}\w][\p{L}\w .-]{0,60}?)["']?[ \t]*[:：](.*)$/u;

export type Manifest = {
  name: string;
  description: string;
  /** The whole file. */
  text: string;
  allow: string[] | null;
  manual: boolean;
  remarks: Words[];
};

type Field = { line: number; lines: string[] };

const fault = (en: string, zh: string): Refusal => new Refusal("invalid_input", en, zh);

/** `line` is the number of the head's first. */
function split(text: string): { head: string; line: number; body: string } {
  const [opening] = OPENS.exec(text) ?? [];
  if (!opening)
    throw fault(
      "It has no front matter. Begin it with a line of ---, then name: and description:, then --- again.",
      "缺少文件头。请以一行 --- 开头，写上 name: 和 description:，再以一行 --- 结束。",
    );
  const rest = text.slice(opening.length);
  const closing = CLOSES.exec(rest);
  if (!closing) throw fault("Its front matter is not closed by a line of ---.", "文件头没有以一行 --- 结束。");
  const body = rest.slice(closing.index + closing[0].length).trim();
  return { head: rest.slice(0, closing.index), line: opening.split("\n").length, body };
}

/** The instructions of a SKILL.md that `readManifest` gave. */
export const bodyOf = (text: string): string => split(text).body;

/** Each is parsed by itself, so that one meant for another agent need not be valid YAML. */
function fieldsOf(head: string, first: number): Map<string, Field> {
  const fields = new Map<string, Field>();
  let open: Field | undefined;
  for (const [index, written] of head.split("\n").entries()) {
    const line = first + index;
    const text = written.replace(/^[\t\u00a0\u3000]+/, (indent) => "  ".repeat(indent.length));
    const [, label, value = ""] = FIELD.exec(text) ?? [];
    if (label) {
      const key = label.toLowerCase().replace(/[_ -]/g, "");
      if (fields.has(key))
        throw fault(`Line ${line} repeats the field ${label}.`, `第 ${line} 行重复了 ${label} 字段。`);
      open = { line, lines: [value.trim()] };
      fields.set(key, open);
    } else if (open && /^( |- |[\]}]|$)/.test(text)) open.lines.push(text);
    else if (!/^\s*(#|$)/.test(text))
      throw fault(
        `Line ${line} is not valid YAML: it is no field, and is not indented under one.`,
        `第 ${line} 行不是有效的 YAML：它既不是字段，也没有缩进到某个字段下面。`,
      );
  }
  return fields;
}

/** A field as text. A list is given as its items, with spaces between. */
async function textOf(name: string, field: Field | undefined, { list = false } = {}): Promise<string> {
  if (!field) return "";
  const { line, lines } = field;
  const written = lines.join("\n");
  const plain = oneLine(written);
  // Unquoted prose is taken as it stands. YAML would refuse its colons, and drop what follows a #.
  if (!/^(["'|>[{]|- )/.test(plain)) return name === "description" ? plain : oneLine(written.replace(/(^|\s)#.*/g, ""));
  if (written.length > FIELD_LENGTH || (written.match(/[[{]|[-?] /g)?.length ?? 0) > DEEPEST)
    throw fault(`Line ${line}: ${name} is far too long.`, `第 ${line} 行：${name} 太长了。`);
  const { parseDocument } = await import("yaml");
  const document = parseDocument(`value: ${written}`, { schema: "failsafe", logLevel: "error" });
  if (document.errors.length > 0) {
    // Prose may begin with a quotation or a [label].
    if (/^("[^"]*"|'[^']*'|\[[^\]]*\])\s*\S/.test(plain)) return plain;
    throw fault(
      `Line ${line}: ${name} is not valid YAML. Check its quotes, brackets and indentation.`,
      `第 ${line} 行：${name} 不是有效的 YAML。请检查引号、括号和缩进。`,
    );
  }
  const value: unknown = await Promise.resolve()
    .then(() => document.toJS({ maxAliasCount: 0 }).value)
    .catch(() => null);
  const items = list && Array.isArray(value) ? value : [value];
  if (items.every((item) => typeof item === "string")) return oneLine(items.join(" "));
  throw fault(`Line ${line}: ${name} must be text.`, `第 ${line} 行：${name} 必须是文字。`);
}

/** The nearest name that the format allows. */
export function plainName(name: string): string {
  const plain = name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .replace(/^-/, "");
  return [...plain].slice(0, NAME_LENGTH).join("").replace(/-$/, "");
}

/** Reads a SKILL.md as leniently as other agents do. `folder` names one that has no name; `known` are Errand's tools. */
export async function readManifest(written: string, folder: string, known: string[]): Promise<Manifest> {
  const text = storable(written.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n"));
  const { head, line, body } = split(text);
  const fields = fieldsOf(head, line);
  const given = await textOf("name", fields.get("name"));
  const name = plainName(given || folder);
  if (!name)
    throw fault("It has no name. Add one such as name: trip-plan.", "缺少名称，请加上一行，例如 name: trip-plan。");
  const description = await textOf("description", fields.get("description"));
  if (!description)
    throw fault(
      "It has no description, which is how an agent knows when to use it.",
      "缺少 description，助手要靠它判断什么时候使用这个技能。",
    );
  if (!body) throw fault("It has no instructions after its front matter.", "文件头之后没有任何说明。");
  const allowed = readAllowed(await textOf("allowed-tools", fields.get("allowedtools"), { list: true }), known);
  const needs = clip(await textOf("compatibility", fields.get("compatibility"), { list: true }).catch(() => ""), 500);
  const remarks = [
    !given && words("It has no name, and is named after its folder.", "没有写名称，已按文件夹命名。"),
    given &&
      given !== name &&
      words(
        `Its name was “${clip(given, 80)}”, which the format does not allow.`,
        `原名“${clip(given, 80)}”不符合格式，已改写。`,
      ),
    description.length > DESCRIPTION_LENGTH &&
      words(`Its description is cut to ${DESCRIPTION_LENGTH} characters.`, `描述已截到 ${DESCRIPTION_LENGTH} 个字符。`),
    needs && words(`Its author says it needs: ${needs}`, `作者注明的运行条件：${needs}`),
  ];
  return {
    name,
    description: clip(description.normalize("NFC"), DESCRIPTION_LENGTH),
    text,
    allow: allowed.allow,
    manual: /^(true|yes)$/i.test(await textOf("disable-model-invocation", fields.get("disablemodelinvocation"))),
    remarks: [...remarks.flatMap((remark) => remark || []), ...allowed.remarks],
  };
}

/** The SKILL.md of these parts. */
export function writeManifest(parts: { name: string; description: string; tools?: string[]; body: string }): string {
  const { name, description, tools = [], body } = parts;
  const fields = [
    `name: ${plainName(name)}`,
    `description: ${JSON.stringify(oneLine(description))}`,
    ...(tools.length > 0 ? [`allowed-tools: ${oneLine(tools.join(" "))}`] : []),
  ];
  return `---\n${fields.join("\n")}\n---\n\n${body.trim()}\n`;
}
