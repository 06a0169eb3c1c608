import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Skill } from "@/lib/features/extensions/skills/operations";

const SHIPPED = ["price-watch", "research-report", "weekly-summary"] as const;

/** A shipped skill's own description is a few English words for a model. */
export function Description({ skill }: { skill: Pick<Skill, "name" | "description" | "shipped"> }): ReactNode {
  const t = useTranslations("skills.about");
  const name = skill.shipped && SHIPPED.find((each) => each === skill.name);
  return name ? t(name) : skill.description;
}

/** What sets a skill apart, for a line of small facts. */
export function Marks({ skill: { files, tools, manual } }: { skill: Skill }): ReactNode {
  const t = useTranslations("skills.marks");
  return (
    <>
      {files.length > 0 && <span>{t("files", { count: files.length })}</span>}
      {tools && <span>{t("narrows")}</span>}
      {manual && <span>{t("manual")}</span>}
    </>
  );
}
