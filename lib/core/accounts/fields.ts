import { z } from "zod";
import { LOCALES, type Locale } from "@/lib/platform/i18n";
import { readNumber } from "@/lib/platform/numbers";

/** Full-width digits, letters and punctuation become their ASCII forms. */
export function plain(text: string): string {
  return text.normalize("NFKC").trim();
}

function zoneNamed(name: string): string | null {
  // Newer Node versions also take offsets, which an older one could not read back.
  if (!/^[a-z]/i.test(name)) return null;
  try {
    const known = new Intl.DateTimeFormat("en", { timeZone: name }).resolvedOptions().timeZone;
    // Only the case is corrected: Intl would also turn Asia/Kolkata into its former name.
    return known.toLowerCase() === name.toLowerCase() ? known : name;
  } catch {
    return null;
  }
}

export const TimeZone: z.ZodType<string> = z
  .string()
  .max(100)
  .transform((text) => zoneNamed(plain(text).replaceAll(" ", "_")))
  .pipe(z.string("expected an IANA time zone such as Asia/Shanghai"));

/** "8:00", "８：００" and "08:00:00" all become "08:00". */
export const TimeOfDay: z.ZodType<string> = z
  .string()
  .max(20)
  .transform((text) => {
    const [, hour, minute] = /^(\d{1,2})\s*[:.]\s*(\d\d)(?::00)?$/.exec(plain(text)) ?? [];
    return `${hour?.padStart(2, "0")}:${minute}`.replace("24:00", "00:00");
  })
  .pipe(z.string().regex(/^([01]\d|2[0-3]):[0-5]\d$/, "expected a time of day such as 08:00"));

export const Language: z.ZodType<Locale> = z.preprocess((value) => {
  if (typeof value !== "string") return value;
  const tag = plain(value);
  if (/^zh([-_]|$)/i.test(tag)) return "zh-CN";
  return /^en([-_]|$)/i.test(tag) ? "en" : tag;
}, z.enum(LOCALES));

/** Also takes the number as a form sends it: "500,000", "４", "$1.50". An empty field is not zero. */
export function typedNumber(schema: z.ZodNumber): z.ZodType<number> {
  return z.preprocess((value) => {
    if (typeof value !== "string") return value;
    const number = readNumber(value);
    return Number.isFinite(number) ? number : value;
  }, schema);
}

export const UserName: z.ZodType<string> = z
  .string()
  .transform(plain)
  .pipe(
    z
      .string()
      .min(1)
      .max(50)
      .regex(/^\P{C}*$/u, "must not contain invisible characters"),
  );

export const Password: z.ZodType<string> = z.string().min(8).max(1_000);
