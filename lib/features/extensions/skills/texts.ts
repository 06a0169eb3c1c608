import type { Locale } from "@/lib/platform/i18n";

type Texts = {
  title(name: string): string;
  lead: string;
  replaces: string;
  accept: string;
  discard: string;
  superseded: string;
};

export const TEXTS: Record<Locale, Texts> = {
  en: {
    title: (name) => `New skill: ${name}`,
    lead: "Keep this as a skill? This is all of it. Your agents use it only once you accept.",
    replaces: "It takes the place of your skill of that name, and of that one's files.",
    accept: "Accept",
    discard: "Discard",
    superseded: "A newer draft took its place.",
  },
  "zh-CN": {
    title: (name) => `新技能：${name}`,
    lead: "要把它存为技能吗？下面是全部内容，你接受之后助手才会使用。",
    replaces: "它会替换你现有的同名技能，包括其中的文件。",
    accept: "接受",
    discard: "放弃",
    superseded: "已有更新的草稿。",
  },
};
