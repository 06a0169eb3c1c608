"use client";

import { FileArchive, FolderUp } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ChangeEvent, type ReactNode, useRef, useState } from "react";
import { Button } from "@/app/_ui/button";
import { Field, Input, Textarea, VERBATIM } from "@/app/_ui/field";
import { Form } from "@/app/_ui/form";
import { unlabelled } from "@/app/_ui/format";
import { Notice } from "@/app/_ui/notice";
import { Segmented } from "@/app/_ui/segmented";
import type { Added } from "@/lib/features/extensions/skills/add";
import { Choose } from "./choose";
import { type From, useAdding } from "./use-adding";

const WAYS = ["url", "upload", "text", "path"] as const;
/** React's types lack the attribute. */
const FOLDERS = { webkitdirectory: "" };

function Pickers({ pending, onPick }: { pending: boolean; onPick(files: File[]): void }): ReactNode {
  const t = useTranslations("skills.add.upload");
  const [file, folder] = [useRef<HTMLInputElement>(null), useRef<HTMLInputElement>(null)];
  function picked({ target }: ChangeEvent<HTMLInputElement>): void {
    const files = [...(target.files ?? [])];
    if (files.length > 0) onPick(files);
    // So that the same one can be chosen again.
    target.value = "";
  }
  return (
    <div className="flex flex-col gap-2">
      <input ref={file} type="file" name="file" hidden accept=".zip,.skill,.md,.txt" onChange={picked} />
      <input ref={folder} type="file" name="folder" hidden {...FOLDERS} onChange={picked} />
      <div className="flex flex-wrap gap-2">
        <Button pending={pending} onClick={() => file.current?.click()}>
          <FileArchive />
          {t("file")}
        </Button>
        <Button disabled={pending} onClick={() => folder.current?.click()}>
          <FolderUp />
          {t("folder")}
        </Button>
      </div>
      <p className="text-xs text-muted">{t("hint")}</p>
    </div>
  );
}

export function Add({ owner, lastingDisk }: { owner: boolean; lastingDisk: boolean }): ReactNode {
  const t = useTranslations("skills.add");
  const [way, setWay] = useState<(typeof WAYS)[number]>("url");
  const [typed, setTyped] = useState({ url: "", path: "", text: t("text.example") });
  const [seen, setSeen] = useState<{ from: From; found: Added } | null>(null);
  const [error, setError] = useState<string | null>(null);
  const look = useAdding();
  // An answer about what has since been changed is dropped.
  const turn = useRef(0);

  function forget(): number {
    setSeen(null);
    setError(null);
    return ++turn.current;
  }

  async function preview(from: From): Promise<void> {
    const mine = forget();
    const result = await look.run({ from });
    if (mine !== turn.current) return;
    if (result.ok) setSeen({ from, found: result.value });
    else setError(unlabelled(result.message));
  }

  const bound = (name: keyof typeof typed): object => ({
    ...VERBATIM,
    required: true,
    value: typed[name],
    onChange({ target }: ChangeEvent<HTMLInputElement>): void {
      setTyped({ ...typed, [name]: target.value });
      forget();
    },
  });

  return (
    <>
      <div className="flex flex-col gap-5">
        <Segmented
          label={t("from")}
          options={WAYS.filter((each) => owner || each !== "path").map((value) => ({
            value,
            label: t(`${value}.way`),
          }))}
          value={way}
          onChange={(chosen) => {
            setWay(chosen);
            forget();
          }}
        />
        {way === "upload" ? (
          <Pickers pending={look.pending} onPick={(files) => preview({ files })} />
        ) : way === "path" && !lastingDisk ? (
          <Notice>{t("path.noDisk")}</Notice>
        ) : (
          <Form onSubmit={() => preview({ [way]: typed[way] } as From)}>
            <Field label={t(`${way}.label`)} hint={t(`${way}.hint`)}>
              {way === "text" ? (
                <Textarea rows={12} className="font-mono" {...bound(way)} />
              ) : (
                <Input
                  inputMode="url"
                  placeholder={way === "url" ? "https://github.com/…" : "~/.agents/skills"}
                  {...bound(way)}
                />
              )}
            </Field>
            {!seen && (
              <Button type="submit" variant="primary" pending={look.pending} className="self-start">
                {t("look")}
              </Button>
            )}
          </Form>
        )}
        {error && (
          <Notice tone="danger">
            <span className="wrap-anywhere">{error}</span>
          </Notice>
        )}
      </div>
      {seen && <Choose {...seen} />}
    </>
  );
}
