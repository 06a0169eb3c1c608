import { FileImage, FileSpreadsheet, FileText, X } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { IconButton } from "./button";
import { cx } from "./cx";
import { formatBytes } from "./format";

function iconOf(name: string): typeof FileText {
  if (/\.(png|jpe?g|gif|webp|avif|svg)$/i.test(name)) return FileImage;
  return /\.(csv|tsv|xlsx?)$/i.test(name) ? FileSpreadsheet : FileText;
}

type Props = { name: string; size?: number; url?: string; onRemove?(): void };

export function FileChip({ name, size, url, onRemove }: Props): ReactNode {
  const t = useTranslations("common");
  const Icon = iconOf(name);
  const layout = "flex min-h-11 min-w-0 items-center gap-2 rounded-control px-3 desk:min-h-9";
  const content = (
    <>
      <Icon className="size-4 text-accent" />
      <span className="truncate font-medium" title={name}>
        {name}
      </span>
      {size !== undefined && <span className="shrink-0 text-xs text-muted">{formatBytes(size)}</span>}
    </>
  );
  return (
    <span className="inline-flex max-w-full items-center rounded-control bg-raised text-sm shadow-lift">
      {url ? (
        <a href={url} target="_blank" rel="noreferrer" className={cx(layout, "transition-colors hover:bg-fill")}>
          {content}
        </a>
      ) : (
        <span className={layout}>{content}</span>
      )}
      {onRemove && (
        <IconButton label={t("remove", { name })} onClick={onRemove} className="-ms-2">
          <X />
        </IconButton>
      )}
    </span>
  );
}

export function FileChips({ files }: { files: (Props & { url: string })[] }): ReactNode {
  if (files.length === 0) return null;
  return (
    <div className="flex max-w-full flex-wrap gap-2">
      {files.map((file) => (
        <FileChip key={file.url} {...file} />
      ))}
    </div>
  );
}
