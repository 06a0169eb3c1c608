import { Download } from "lucide-react";
import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { ReactNode } from "react";
import { load } from "@/app/_server/page";
import { LinkButton } from "@/app/_ui/button";
import { DeleteButton } from "@/app/_ui/delete-button";
import { Fact, FactList } from "@/app/_ui/fact-list";
import { Section } from "@/app/_ui/frame";
import { Notice } from "@/app/_ui/notice";
import { Time } from "@/app/_ui/time";
import { getSkill } from "@/lib/features/extensions/skills/operations";
import { metadataOf, SettingsPage } from "../../frame";
import { deleteSkillAction } from "../actions";
import { Description } from "../marks";
import { EditForm, Refetch, UseSwitch } from "./controls";
import { SkillFile } from "./file";

export function generateMetadata(): Promise<Metadata> {
  return metadataOf("skills");
}

export default async function SkillPage({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const [skill, t] = await Promise.all([load(getSkill, await params), getTranslations("skills.one")]);
  const { id, name, shipped, tools, source, files, remarks, updatedAt } = skill;
  return (
    <SettingsPage
      within="skills"
      title={<span className="wrap-anywhere">{name}</span>}
      description={
        <span className="wrap-anywhere">
          <Description skill={skill} />
        </span>
      }
      actions={
        <LinkButton href={`/api/v1/skills/${id}/export`} download>
          <Download />
          {t("download")}
        </LinkButton>
      }
    >
      <div className="flex flex-col gap-4">
        <UseSwitch id={id} on={skill.enabled} manual={skill.manual} />
        <FactList>
          <Fact label={t("tools")}>
            {tools ? t("narrowed", { tools: tools.join(", ") || t("noTools") }) : t("unlimited")}
          </Fact>
          {source && (
            <Fact label={t("source")}>
              <span className="wrap-anywhere">{source}</span>
            </Fact>
          )}
          {updatedAt && (
            <Fact label={t("updated")}>
              <Time at={updatedAt} format="absolute" />
            </Fact>
          )}
        </FactList>
        {source && <Refetch name={name} source={source} />}
        {remarks.length > 0 && (
          <Notice>
            {remarks.map((remark) => (
              <p key={remark} className="wrap-anywhere">
                {remark}
              </p>
            ))}
          </Notice>
        )}
      </div>
      <EditForm key={name} id={id} text={skill.text} shipped={shipped} />
      {files.length > 0 && (
        <Section title={t("files")} description={t("filesLead")}>
          <ul>
            {files.map((file) => (
              <SkillFile key={`${file.path} ${updatedAt?.getTime()}`} id={id} {...file} />
            ))}
          </ul>
        </Section>
      )}
      {!shipped && (
        <DeleteButton
          id={id}
          action={deleteSkillAction}
          label={t("delete")}
          warning={t("deleteWarning")}
          listHref="/settings/skills"
        />
      )}
    </SettingsPage>
  );
}
