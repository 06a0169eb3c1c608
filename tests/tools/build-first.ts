import { execFileSync } from "node:child_process";

/** So that no test spends its time limit on the build. */
export default function buildFirst() {
  execFileSync(process.execPath, ["start.mjs", "--build"], { stdio: "inherit" });
}
