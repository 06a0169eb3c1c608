import type { Locale } from "@/lib/platform/i18n";

/** For names, which hold no backtick. */
export const code = (text: string): string => `\`${text}\``;

const en = {
  missing: (names: string[], usage: string, example: string): string =>
    `That needs ${names.join(", ")}. Send ${usage}. Put a value with spaces in quotes, or name it: ${example}`,
  empty: (usage: string): string => `That leaves nothing to send. Send ${usage}.`,
  tooLong: (limit: number): string =>
    `With these arguments the template is longer than the limit of ${limit.toLocaleString("en")} characters.`,
  notInGroups:
    "That template is private, and others read this chat. Send it to me privately, or allow it in groups under Settings → Prompt templates.",
  heading: "Your templates:",
  more: "There are more under Settings → Prompt templates.",
};

export const TEXTS: Record<Locale, typeof en> = {
  en,
  "zh-CN": {
    missing: (names, usage, example) =>
      `还缺少 ${names.join("、")}。用法：${usage}。带空格的内容请加引号，也可以写明名称：${example}`,
    empty: (usage) => `这样就没有内容可发了。用法：${usage}。`,
    tooLong: (limit) => `填入这些参数后，模板超过了 ${limit} 个字符的上限。`,
    notInGroups: "这个模板是私人的，而群里其他人也看得到。请私聊我，或者在“设置 → 提示词模板”里允许它在群聊中使用。",
    heading: "你的模板：",
    more: "更多模板请在“设置 → 提示词模板”里查看。",
  },
};
