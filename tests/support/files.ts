import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { localFiles } from "@/lib/platform/files/local";

/** The port on a temporary folder, `root`. Its parent, `around`, stands for the rest of the disk. */
export function testFiles() {
  const around = mkdtempSync(join(tmpdir(), "errand-files-"));
  onTestFinished(() => rmSync(around, { recursive: true, force: true }));
  const root = join(around, "files");
  return { files: localFiles(root), root, around };
}
