import { expect, test, vi } from "vitest";
import { filesNamedIn } from "@/lib/features/workspace/named-files";
import { testFiles } from "../../support/files";

const STORED = ["report.md", "价格对比.csv", "对比.csv", "Q3 plan (v2).md", "out/chart_1.png", "Makefile", "main.rs"];

async function named(text: string, stored = STORED) {
  const { files } = testFiles();
  for (const name of [...stored, "../above.md"]) await files.write(`w/tasks/t/${name}`, "abc");
  const [stat, list] = [vi.spyOn(files, "stat"), vi.spyOn(files, "list")];
  const found = await filesNamedIn({ files }, "w", "tasks/t", text);
  expect(list).not.toHaveBeenCalled();
  return { found, names: found.map(({ path }) => path.slice("tasks/t/".length)), lookups: stat.mock.calls.length };
}

test.each([
  ["See report.md.", ["report.md"]],
  ["main.rs and **report.md**, then `./report.md`", ["main.rs", "report.md"]],
  ["结果已保存到价格对比.csv，请查收", ["价格对比.csv"]],
  ["见《价格对比.csv》和report.md里的说明。", ["价格对比.csv", "report.md"]],
  ["文件:对比.csv、(report.md)", ["对比.csv", "report.md"]],
  ["I wrote Q3 plan (v2).md for you", ["Q3 plan (v2).md"]],
  ['[plan](Q3%20plan%20(v2).md) ![](<out/chart_1.png> "chart")', ["Q3 plan (v2).md", "out/chart_1.png"]],
  [`打开 ${encodeURIComponent("价格对比.csv")}`, ["价格对比.csv"]],
  ["out/chart\\_1.png is 100% done", ["out/chart_1.png"]],
  ["Run `Makefile`", ["Makefile"]],
  ["It is in tasks/t/report.md", ["report.md"]],
  ["[report.md](sandbox:/mnt/data/report.md)", ["report.md"]],
  ["来源 https://a.example/x,详见report.md", ["report.md"]],
  ["https://a.example/report.md a.example/report.md https://a.example/?q=年度对比.csv", []],
  ["[report.md](https://a.example/report.md)", []],
  ["old-report.md myreport.md report.md.bak report.mdx report.md5 A100对比.csv `年度对比.csv`", []],
  ["../above.md `../above.md` [x](../above.md) above.md /report.md", []],
])("%j names %j", async (text, names) => {
  expect((await named(text)).names).toEqual(names);
});

test("a path is relative to the workspace, also when that is the run's folder", async () => {
  expect((await named("report.md")).found).toEqual([{ path: "tasks/t/report.md", size: 3 }]);
  const { files } = testFiles();
  await files.write("w/a.md", "x");
  expect(await filesNamedIn({ files }, "w", "", "a.md")).toEqual([{ path: "a.md", size: 1 }]);
});

test("a text that names nothing touches no storage", async () => {
  expect((await named("好的。It costs $3.20, see https://a.example/p.html. Done.")).lookups).toBe(0);
});

test("at most 20 are given", async () => {
  const names = Array.from({ length: 25 }, (_, n) => `f${n}.txt`);
  expect((await named(names.join(", "), names)).names).toEqual(names.slice(0, 20));
});

test("a flood of near-names has a bounded cost and does not hide a real file", async () => {
  const flood = Array.from({ length: 5_000 }, (_, n) => `第${n}个站点叫作站点${n}.com`).join(" ");
  const { names, lookups } = await named(`${flood}\nreport.md`);
  expect(names).toEqual(["report.md"]);
  expect(lookups).toBeLessThan(2_100);
});
