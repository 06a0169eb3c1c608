import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { FileChips } from "@/app/_ui/file-chip";
import { Fold } from "@/app/_ui/fold";
import { formatBytes } from "@/app/_ui/format";
import { Section } from "@/app/_ui/frame";
import type { TaskDetails } from "@/lib/features/tasks/views";
import { fileUrl } from "@/lib/features/workspace/url";
import type { FileRef } from "@/lib/platform/files/types";

const UNFOLDED = 12;

type Linked = { name: string; size: number; url: string };

/** Named as the task knows them: from its own folder. */
export function linkedFiles({ agentId, folder }: TaskDetails, files: FileRef[]): Linked[] {
  return files.map(({ path, size }) => {
    const from = path.startsWith(`${folder.path}/`) ? folder.path.length : path.lastIndexOf("/");
    return { name: path.slice(from + 1), size, url: fileUrl(agentId, path) };
  });
}

export function Folder({ task }: { task: TaskDetails }): ReactNode {
  const t = useTranslations("tasks.folder");
  const { path, size } = task.folder;
  const files = linkedFiles(task, task.folder.files);
  return (
    <Section
      id="folder"
      title={t("title")}
      actions={<span className="text-xs text-muted tabular-nums">{formatBytes(size)}</span>}
    >
      <FileChips files={files.slice(0, UNFOLDED)} />
      {files.length > UNFOLDED && (
        <Fold summary={t("more", { count: files.length - UNFOLDED })}>
          <FileChips files={files.slice(UNFOLDED)} />
        </Fold>
      )}
      <p className="font-mono text-xs break-all text-muted">{path}/</p>
    </Section>
  );
}
