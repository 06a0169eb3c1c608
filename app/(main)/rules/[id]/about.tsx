import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Fact, FactList } from "@/app/_ui/fact-list";
import { FileChips } from "@/app/_ui/file-chip";
import { nameOf } from "@/app/_ui/format";
import type { RuleDetails } from "@/lib/features/rules/views";
import { fileUrl } from "@/lib/features/workspace/url";
import type { Conversation } from "../../load";
import { NextRuns } from "../next-runs";
import { Listening, type Origin } from "./_workload/about";

/** `place`: where it delivers, if there is more than one. `origin`: what a workload listens to. */
type Props = { rule: RuleDetails; place?: Conversation; origin: Origin | null };

export function About({ rule, place, origin }: Props): ReactNode {
  const t = useTranslations("rules");
  const outside = useTranslations("callers");
  const skills = useTranslations("skills.rule");
  const { description, note, next, timezone, mode, state, pages, files, model, memo, agentId } = rule;
  const linked = files.map((file) => ({ name: nameOf(file), size: file.size, url: fileUrl(agentId, file.path) }));
  return (
    <FactList>
      {origin ? (
        <Listening rule={rule} {...origin} />
      ) : (
        <Fact label={t("about.schedule")}>
          {description}
          {note && <p className="text-xs text-warn">{note}</p>}
          {mode === "observe" && state !== "ended" && <p className="text-xs text-muted">{t("about.observing")}</p>}
        </Fact>
      )}
      {next.length > 0 && (
        <Fact label={t("about.next")}>
          <NextRuns next={next} zone={timezone} />
        </Fact>
      )}
      {place && (
        <Fact label={t("destination")}>
          {place.name}
          {place.limit && state !== "ended" && <p className="text-xs text-muted">{place.limit}</p>}
        </Fact>
      )}
      {rule.caller && (
        <Fact label={outside("author")}>
          {outside("outside", { caller: rule.caller })}
          <p className="text-xs text-muted">{outside("adopt")}</p>
        </Fact>
      )}
      {rule.skills.length > 0 && (
        <Fact label={skills("label")}>
          <span className="wrap-anywhere">{rule.skills.join(", ")}</span>
          <p className="text-xs text-muted">{skills("narrows")}</p>
        </Fact>
      )}
      {pages.length > 0 && (
        <Fact label={t("about.pages")}>
          {pages.map(({ url, selector }) => (
            <p key={`${url} ${selector}`} className="flex flex-wrap items-baseline gap-x-2 not-first:mt-2.5">
              <a
                href={url}
                target="_blank"
                rel="noreferrer"
                className="link -my-2.75 truncate py-2.75 desk:my-0 desk:py-0"
              >
                {url.replace(/^https?:\/\//, "")}
              </a>
              {selector && <code className="min-w-0 font-mono text-xs text-muted">{selector}</code>}
            </p>
          ))}
        </Fact>
      )}
      {linked.length > 0 && (
        <Fact label={t("files")}>
          <FileChips files={linked} />
        </Fact>
      )}
      {model && <Fact label={t("model")}>{model.name}</Fact>}
      {memo && (
        <Fact label={t("about.memo")}>
          <p className="whitespace-pre-wrap">{memo}</p>
        </Fact>
      )}
    </FactList>
  );
}
