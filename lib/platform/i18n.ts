export const LOCALES = ["en", "zh-CN"] as const;
export type Locale = (typeof LOCALES)[number];

/** One sentence in every language. */
export type Words = Record<Locale, string>;

export function words(en: string, zh: string): Words {
  return { en, "zh-CN": zh };
}

/** The nearest language to a tag or an Accept-Language header. */
export function nearestLocale(tag: string | null | undefined): Locale {
  return tag?.trim().toLowerCase().startsWith("zh") ? "zh-CN" : "en";
}
