import type { Locale } from "@/lib/platform/i18n";

type Texts = { [key: string]: string | Texts };

export type Catalogue<T> = Record<Locale, T>;

/** One area's texts. A key that only one language has is a type error. */
export function catalogue<T extends Texts>(en: T, zh: NoInfer<T>): Catalogue<T> {
  return { en, "zh-CN": zh };
}
