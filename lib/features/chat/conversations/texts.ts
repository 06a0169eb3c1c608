import type { Locale } from "@/lib/platform/i18n";

/** How much that is still open went on to another conversation. */
export type Moved = { tasks: number; rules: number; needs: number; drafts: number };

function listOf(moved: Moved, locale: Locale, name: (kind: keyof Moved, count: number) => string): string {
  const kinds = (["tasks", "rules", "needs", "drafts"] as const).filter((kind) => moved[kind] > 0);
  return new Intl.ListFormat(locale).format(kinds.map((kind) => name(kind, moved[kind])));
}

const NOUNS = { tasks: "open task", rules: "rule", needs: "waiting question", drafts: "GitHub draft" };
const NOUNS_ZH = { tasks: "个进行中的任务", rules: "条规则", needs: "件等你处理的事", drafts: "份 GitHub 草稿" };

const en = {
  branch: (title: string): string => (title ? `${title} (branch)` : "Branch"),
  moved: (moved: Moved): string =>
    `From a deleted conversation, this one has taken over ${listOf(moved, "en", (kind, count) => `${count} ${NOUNS[kind]}${count > 1 ? "s" : ""}`)}.`,
};

export const TEXTS: Record<Locale, typeof en> = {
  en,
  "zh-CN": {
    branch: (title) => (title ? `${title}（分支）` : "分支"),
    moved: (moved) =>
      `一个对话已删除，其中的 ${listOf(moved, "zh-CN", (kind, count) => `${count} ${NOUNS_ZH[kind]}`).replace(/和(?=\d)/, "和 ")}已转到这里。`,
  },
};
