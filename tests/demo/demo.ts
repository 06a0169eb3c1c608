// `npm run demo`: the real server on a throwaway data folder, with a scripted model, site and search.
import { setTimeout as sleep } from "node:timers/promises";
import { claimLink, startStage } from "./stage";
import { type Beat, LINES, scriptStory } from "./story";
import { WATCH } from "./watch";

/** Slow enough to watch, and to answer the question before the task ends. */
const SECONDS: Record<Beat, number> = { search: 1.5, read: 4, ask: 1, write: 4, report: 2 };

// Listening first means that an early Ctrl+C, too, waits for the folder to be removed.
const interrupted = new Promise((resolve) => {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
});

console.log("Starting the demo…");
const { PORT } = process.env;
const stage = await startStage({ env: { ERRAND_DEMO: "1", ...(PORT && { PORT }) } }).catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
scriptStory(stage, { before: (beat) => sleep(SECONDS[beat] * 1000), chunkMs: 45 });

console.log(`
Errand demo. The model, the search and the sites are SCRIPTED; the clouds and prices are fictional.
Errand 演示。模型、搜索和网站都是预设脚本，厂商和价格均为虚构。

1. Open this link, and choose any name and a password of 8 characters. / 打开链接，随便填个用户名和 8 位密码。
     ${claimLink(stage)}

2. Send one of these, or pick the first example. / 发送下面任意一句，或点第一个示例。
     ${LINES.en.request}
     ${LINES.zh.request}

3. Chat while it works. Answer its question, or leave it. / 等待时可以继续聊天。它的问题可答可不答。

4. Reply to the result. / 回复它给出的结果。
     ${LINES.en.followUp}
     ${LINES.zh.followUp}

5. Make a rule, then open it under Rules and press “Run now” four times. / 建一条规则，再到“规则”里打开它，点四次“立即运行”。
     ${WATCH.en.request}
     ${WATCH.zh.request}
     /remind in 1 minute tea

Ctrl+C ends the demo and deletes its data. / 按 Ctrl+C 结束演示并删除数据。`);

await interrupted;
await stage.stop();
process.exit(0);
