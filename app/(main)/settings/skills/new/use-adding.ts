import { useTranslations } from "next-intl";
import { type Result, useAction } from "@/app/_ui/use-action";
import type { Added } from "@/lib/features/extensions/skills/add";
import { isClutter, LARGEST_UPLOAD, MB } from "@/lib/features/extensions/skills/limits";
import { addSkillsAction } from "../actions";

export type From = { url: string } | { path: string } | { text: string } | { files: File[] };

/** Without `only` it is a preview. */
type Request = { from: From; only?: string[] };

const pathOf = (file: File): string => file.webkitRelativePath || file.name;

export function useAdding(): ReturnType<typeof useAction<Request, Added>> {
  const t = useTranslations("skills.add");

  // To the route, since an action takes no more than a megabyte.
  async function upload(chosen: File[], only?: string[]): Promise<Result<Added>> {
    const refused = (message: string): Result<Added> => ({ ok: false, code: "too_large", message });
    const files = chosen.filter((file) => !isClutter(pathOf(file)));
    if (files.reduce((sum, { size }) => sum + size, 0) > LARGEST_UPLOAD)
      return refused(t("tooLarge", { size: LARGEST_UPLOAD / MB }));
    const body = new FormData();
    for (const file of files) body.append("files", file, pathOf(file));
    const query = new URLSearchParams(only ? { only: only.join(), replace: "true" } : { preview: "true" });
    const response = await fetch(`/api/v1/skills/import?${query}`, { method: "POST", body });
    if (response.status === 413 && !response.headers.get("content-type")?.includes("json"))
      return refused(t("hostLimit"));
    const reply: Added & { error: { code: string; message: string } } = await response.json();
    return response.ok ? { ok: true, value: reply } : { ok: false, ...reply.error };
  }

  return useAction(({ from, only }: Request) =>
    "files" in from ? upload(from.files, only) : addSkillsAction({ ...from, only, replace: true, preview: !only }),
  );
}
