import { ChevronRight } from "lucide-react";
import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { load } from "@/app/_server/page";
import { Section } from "@/app/_ui/frame";
import { List, Row } from "@/app/_ui/row";
import { StatusChip } from "@/app/_ui/status-chip";
import { MOST_SKILLS } from "@/lib/features/extensions/skills/limits";
import { listSkills, type Skill } from "@/lib/features/extensions/skills/operations";
import { AddLink } from "../add-link";
import { metadataOf, SettingsPage } from "../frame";
import { Description, Marks } from "./marks";

export function generateMetadata(): Promise<Metadata> {
  return metadataOf("skills");
}

export default async function SkillsPage(): Promise<ReactNode> {
  const t = await getTranslations();
  // The shipped ones come after a full page of the user's own.
  const pages = await Promise.all([0, MOST_SKILLS].map((offset) => load(listSkills, { limit: MOST_SKILLS, offset })));
  const skills = pages.flat().sort((a, b) => a.name.localeCompare(b.name));
  const [own, shipped] = [skills.filter((skill) => !skill.shipped), skills.filter((skill) => skill.shipped)];
  const row = (skill: Skill): ReactNode => (
    <Row
      key={skill.id}
      href={`/settings/skills/${skill.id}`}
      title={<span className="wrap-anywhere">{skill.name}</span>}
      detail={
        <>
          <span className="line-clamp-2 w-full wrap-anywhere">
            <Description skill={skill} />
          </span>
          <Marks skill={skill} />
        </>
      }
      trailing={
        <>
          {!skill.enabled && <StatusChip status="stopped" label={t("skills.off")} />}
          <ChevronRight className="size-4" />
        </>
      }
    />
  );
  return (
    <SettingsPage title={t("settings.skills.title")} description={t("skills.lead")}>
      <Section title={t("skills.own")}>
        {own.length > 0 ? <List>{own.map(row)}</List> : <p className="text-sm text-muted">{t("skills.none")}</p>}
      </Section>
      <AddLink href="/settings/skills/new">{t("skills.add.title")}</AddLink>
      {shipped.length > 0 && (
        <Section title={t("skills.shipped")}>
          <List>{shipped.map(row)}</List>
        </Section>
      )}
    </SettingsPage>
  );
}
