import type { ReactNode } from "react";
import { cx } from "@/app/_ui/cx";
import { FileChip } from "@/app/_ui/file-chip";
import { nameOf } from "@/app/_ui/format";
import { fileUrl } from "@/lib/features/workspace/url";
import type { FileRef } from "@/lib/platform/files/types";

const PICTURE = /\.(png|jpe?g|gif|webp)$/i;

type Props = { agentId: string; files: FileRef[]; className?: string };

/** A message's files: pictures shown, the rest named, and each a link that opens it. */
export function Files({ agentId, files, className }: Props): ReactNode {
  if (files.length === 0) return null;
  return (
    <div className={cx("flex max-w-full flex-wrap items-end gap-2", className)}>
      {files.map((file) => {
        const url = fileUrl(agentId, file.path);
        if (!PICTURE.test(file.path))
          return <FileChip key={file.path} name={nameOf(file)} size={file.size} url={url} />;
        return (
          <a key={file.path} href={url} target="_blank" rel="noreferrer" className="max-w-full rounded-xl">
            {/* biome-ignore lint/performance/noImgElement: the optimizer cannot fetch a file that needs the user's cookie */}
            <img
              src={url}
              alt={nameOf(file)}
              loading="lazy"
              className="max-h-60 min-h-11 min-w-11 rounded-xl bg-sunken object-contain shadow-lift"
            />
          </a>
        );
      })}
    </div>
  );
}
