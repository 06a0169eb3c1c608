"use client";

import { FileText, Paperclip, Trash2 } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useRef, useState } from "react";
import { Button, IconButton } from "@/app/_ui/button";
import { Confirm } from "@/app/_ui/confirm";
import { formatBytes, nameOf } from "@/app/_ui/format";
import { Section } from "@/app/_ui/frame";
import { Notice } from "@/app/_ui/notice";
import { List, Row } from "@/app/_ui/row";
import { Time } from "@/app/_ui/time";
import { UploadChips, UploadInput, useUploads } from "@/app/_ui/uploads";
import { useAction } from "@/app/_ui/use-action";
import type { ProjectFile } from "@/lib/features/projects/files";
import { fileUrl } from "@/lib/features/workspace/url";
import { addProjectFileAction, removeProjectFileAction } from "../actions";

type Place = { id: string; agentId: string };

function FileRow({ id, agentId, file }: Place & { file: ProjectFile }): ReactNode {
  const t = useTranslations();
  const { name, path, size, modifiedAt } = file;
  const remove = useAction(removeProjectFileAction);
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Row
        leading={<FileText className="size-4.5" />}
        title={
          <a href={fileUrl(agentId, path)} target="_blank" rel="noreferrer" className="wrap-anywhere hover:underline">
            {name}
          </a>
        }
        detail={
          <>
            <span>{formatBytes(size)}</span>
            <Time at={modifiedAt} />
          </>
        }
        trailing={
          <IconButton
            label={t("projects.files.delete", { name })}
            aria-expanded={asking}
            onClick={() => setAsking(!asking)}
            className="-me-2"
          >
            <Trash2 />
          </IconButton>
        }
      />
      {asking && (
        <li className="px-3 wrap-anywhere">
          <Confirm
            label={t("common.delete")}
            pending={remove.pending}
            onConfirm={() => remove.run({ id, name })}
            onCancel={() => setAsking(false)}
          >
            {remove.error ?? t("projects.files.deleteWarning", { name })}
          </Confirm>
        </li>
      )}
    </>
  );
}

export function Files({
  id,
  agentId,
  files,
  children,
}: Place & { files: ProjectFile[]; children: ReactNode }): ReactNode {
  const t = useTranslations("projects.files");
  const input = useRef<HTMLInputElement>(null);
  const add = useAction(addProjectFileAction);
  const [failures, setFailures] = useState<string[]>([]);
  const uploads = useUploads(agentId, 0, async (file) => {
    const added = await add.run({ id, path: file.path, move: true });
    if (!added.ok) setFailures((before) => [...before, t("failed", { name: nameOf(file), reason: added.message })]);
  });
  const attach: typeof uploads.attach = (...given) => {
    setFailures([]);
    uploads.attach(...given);
  };

  return (
    <Section id="files" title={t("title")} description={t("lead")}>
      {files.length === 0 ? (
        <p className="text-sm text-muted">{t("empty")}</p>
      ) : (
        <List>
          {files.map((file) => (
            <FileRow key={file.name} {...{ id, agentId, file }} />
          ))}
        </List>
      )}
      {children}
      <UploadChips files={[]} uploads={uploads} onChange={() => {}} className="flex flex-wrap gap-2" />
      {[...new Set([...uploads.problems, ...failures])].map((problem) => (
        <Notice key={problem} tone="danger">
          {problem}
        </Notice>
      ))}
      <Button pending={add.pending} onClick={() => input.current?.click()} className="self-start">
        <Paperclip />
        {t("add")}
      </Button>
      <UploadInput ref={input} uploads={{ ...uploads, attach }} />
    </Section>
  );
}
