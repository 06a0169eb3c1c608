import { type Words, words } from "@/lib/platform/i18n";

/** Each by its own name, so that it can be found from any other. */
export const LANGUAGES: Words = words("English", "简体中文");
