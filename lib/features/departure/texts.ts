import type { Locale } from "@/lib/platform/i18n";

type Texts = { readme(name: string, at: string, zone: string, leftOut: string[]): string };

const listed = (heading: string, lines: string[]): string =>
  lines.length > 0 ? `\n${heading}\n${lines.join("\n")}\n` : "";

export const TEXTS: Record<Locale, Texts> = {
  en: {
    readme: (name, at, zone, leftOut) => `The data that Errand holds for ${name}, exported at ${at}.

conversations/  What you and your agents said, as text. Times are in ${zone}.
files/          Each agent's workspace: your uploads, and the files of tasks.
skills/         The skills that you added.
tables/         Your records as JSON: Task, Rule, Firing (a rule's runs), Entry (transcripts), Step (costs) and the rest.
                Amounts are in millionths of a US dollar.

Passwords, keys, tokens and logins to sites are not included.
${listed("These files could not be included:", leftOut)}`,
  },
  "zh-CN": {
    readme: (name, at, zone, leftOut) => `这是 Errand 为 ${name} 保存的数据，导出于 ${at}。

conversations/  你和助手的对话，纯文本。时区为 ${zone}。
files/          每个助手的工作区：你上传的文件和任务生成的文件。
skills/         你添加的技能。
tables/         JSON 格式的记录：Task（任务）、Rule（规则）、Firing（规则的运行）、Entry（过程记录）、Step（费用）等。
                金额的单位是百万分之一美元。

不包含密码、密钥、令牌和网站登录状态。
${listed("以下文件未能导出：", leftOut)}`,
  },
};
