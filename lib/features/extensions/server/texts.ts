import type { Locale } from "@/lib/platform/i18n";

const en = {
  asks: (caller: string): string => `${caller} asks`,
  goesTo: (caller: string): string => `Your answer goes to ${caller}, an outside agent. It approves nothing in Errand.`,
  withdrawn: (caller: string): string => `${caller} no longer needs an answer.`,
  madeRule: (caller: string): string => `${caller} made a rule`,
};

export const TEXTS: Record<Locale, typeof en> = {
  en,
  "zh-CN": {
    asks: (caller) => `${caller} 想问你`,
    goesTo: (caller) => `你的回答会交给外部助手 ${caller}，不会批准 Errand 里的任何操作。`,
    withdrawn: (caller) => `${caller} 已经不需要回答了。`,
    madeRule: (caller) => `${caller} 新建了一条规则`,
  },
};
