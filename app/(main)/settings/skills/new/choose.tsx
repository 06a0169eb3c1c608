"use client";

import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Button } from "@/app/_ui/button";
import { Section } from "@/app/_ui/frame";
import { Notice } from "@/app/_ui/notice";
import type { Added } from "@/lib/features/extensions/skills/add";
import { Marks } from "../marks";
import { type From, useAdding } from "./use-adding";

/** What was found, to pick from. None of several is picked for the person if it would replace one of theirs. */
export function Choose({ from, found }: { from: From; found: Added }): ReactNode {
  const t = useTranslations("skills.choose");
  const router = useRouter();
  const add = useAdding();
  const names = found.skills.map(({ name }) => name);
  const [only, setOnly] = useState(() =>
    found.skills.flatMap(({ name, replaces }) => (replaces && names.length > 1 ? [] : name)),
  );
  const [partly, setPartly] = useState<Added | null>(null);
  const [leaving, setLeaving] = useState(false);
  const refused = partly?.refused ?? found.refused;
  // The button that had the focus is gone.
  const heading = useRef<HTMLSpanElement>(null);
  useEffect(() => heading.current?.focus(), []);

  async function submit(): Promise<void> {
    const result = await add.run({ from, only });
    if (!result.ok) return;
    const [first, second] = result.value.skills;
    if (result.value.refused.length > 0) return setPartly(result.value);
    setLeaving(true);
    router.push(first && !second ? `/settings/skills/${first.id}` : "/settings/skills");
  }

  const all = only.length === names.length;
  return (
    <Section
      title={
        <span ref={heading} tabIndex={-1} className="outline-none">
          {t("title", { count: names.length })}
        </span>
      }
      actions={
        names.length > 1 && (
          <Button
            variant="ghost"
            className="-mb-2 translate-x-3 whitespace-nowrap"
            onClick={() => setOnly(all ? [] : names)}
          >
            {t(all ? "none" : "all")}
          </Button>
        )
      }
    >
      <ul className="-mx-3 flex flex-col">
        {found.skills.map((skill) => (
          <li key={skill.name}>
            <label className="flex cursor-pointer gap-3 rounded-xl px-3 py-2.5 transition-colors hover:bg-fill/60">
              <input
                type="checkbox"
                aria-label={skill.name}
                checked={only.includes(skill.name)}
                onChange={({ target }) =>
                  setOnly(target.checked ? [...only, skill.name] : only.filter((name) => name !== skill.name))
                }
                className="mt-0.5 size-5 shrink-0 accent-accent"
              />
              <span className="flex min-w-0 flex-col gap-0.5 text-xs text-muted wrap-anywhere">
                <span className="text-base/6 text-ink desk:text-[0.9375rem]">{skill.name}</span>
                <span className="line-clamp-3">{skill.description}</span>
                <span className="flex flex-wrap gap-x-3 empty:hidden">
                  {skill.replaces && <span className="font-medium text-warn">{t("replaces")}</span>}
                  <Marks skill={skill} />
                </span>
                {skill.remarks.map((remark) => (
                  <span key={remark}>{remark}</span>
                ))}
              </span>
            </label>
          </li>
        ))}
      </ul>
      <div className="mt-2 flex flex-col gap-4">
        {refused.length > 0 && (
          <Notice tone="warn">
            {partly ? t("partly", { count: partly.skills.length }) : t("refused", { count: refused.length })}
            <ul className="mt-1 flex flex-col gap-1 text-xs wrap-anywhere">
              {refused.map(({ path, message }) => (
                <li key={path}>
                  <span className="font-mono">{path}</span> {message}
                </li>
              ))}
            </ul>
          </Notice>
        )}
        {add.error && <Notice tone="danger">{add.error}</Notice>}
        <Button
          variant="primary"
          disabled={only.length === 0}
          pending={add.pending || leaving}
          onClick={submit}
          className="self-start"
        >
          {t("add", { count: only.length })}
        </Button>
      </div>
    </Section>
  );
}
