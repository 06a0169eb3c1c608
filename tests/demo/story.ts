import { call, type ModelTurn, type Reply, report, say } from "../fakes/model";
import { CLOUDS, comparison, type Language, pricingPage, type Wish } from "./clouds";
import type { Stage } from "./stage";
import { makeWatch, scriptWatch } from "./watch";

export const LINES = {
  en: {
    request: "Compare A100 prices at three clouds, in a table",
    followUp: "Add the H100",
    title: "A100 prices at three clouds",
    started: "On it. I will come back with the table.",
    passedOn: "Noted.",
    query: "A100 cloud GPU price per hour",
    question: "Should I compare on-demand prices, or one-year contracts?",
    onDemand: "On demand",
    yearly: "One-year contract",
    progress: (count: number) => `Reading price list ${count} of ${CLOUDS.length}.`,
    unread: "The demo's site could not be read.",
    unchanged: "Nothing changed. This scripted demo understands only “H100”, “English”, “Chinese” and “one-year”.",
    scripted: (request: string, followUp: string) =>
      `This is a **scripted demo**, so no real model read that. Try this:\n\n1. Send “${request}”.\n2. Answer the question, or leave it.\n3. Reply to the result with “${followUp}”.`,
  },
  zh: {
    request: "帮我调研三家云的 A100 价格,做个对比表",
    followUp: "再加上 H100,改成英文",
    title: "三家云的 A100 价格对比",
    started: "好的，我去查，做好对比表就告诉你。",
    passedOn: "好的。",
    query: "A100 云服务器 每小时 价格",
    question: "按哪种计费方式比较？",
    onDemand: "按量计费",
    yearly: "包年",
    progress: (count: number) => `正在看第 ${count} 家的价目，共 ${CLOUDS.length} 家。`,
    unread: "没能打开演示用的网站。",
    unchanged: "没有改动。这是预设脚本的演示，只认得“H100”“英文”“中文”和“包年”。",
    scripted: (request: string, followUp: string) =>
      `这是**预设脚本的演示**，没有真正的模型在读你的消息。可以这样试：\n\n1. 发送“${request}”。\n2. 回答它的问题，不答也行。\n3. 对结果回复“${followUp}”。`,
  },
};

/** The task's steps, by what each one does. */
export type Beat = "search" | "read" | "ask" | "write" | "report";

/** `before` is awaited ahead of each step of the task: the demo sleeps in it, and a test holds the task there. */
export type Pace = { before(beat: Beat): Promise<unknown> | undefined; chunkMs?: number };

/** More than any one message leads to. */
const MOST_STEPS = 12;

const languageOf = (text: string): Language => (/\p{Script=Han}/u.test(text) ? "zh" : "en");

/** The person's messages, or a task's goal, without Errand's notes. */
function heard({ messages }: ModelTurn): string[] {
  return messages.flatMap(({ role, text }) => (role === "user" && text.split("<errand")[0]?.trim()) || []);
}

function wishOf([goal = "", ...later]: string[]): Wish {
  const named = later.findLast((text) => /英文|英语|中文|english|chinese/i.test(text));
  const billing = later.findLast((text) => /包年|按量|year|demand/i.test(text));
  return {
    language: named ? (/英|english/i.test(named) ? "en" : "zh") : languageOf(goal),
    gpus: later.some((text) => /H100/i.test(text)) ? ["A100", "H100"] : ["A100"],
    yearly: /包年|year/i.test(billing ?? ""),
  };
}

function chatReply(turn: ModelTurn, siteUrl: string): Reply {
  const words = heard(turn).at(-1) ?? "";
  const t = LINES[languageOf(words)];
  const last = turn.messages.findLast(({ role }) => role === "assistant")?.calls[0]?.name;
  if (last && turn.messages.at(-1)?.role === "tool") return say(last === "task_start" ? t.started : t.passedOn);
  if (/kettle|水壶/i.test(words)) return makeWatch(languageOf(words), siteUrl);
  const number = Math.max(...[...turn.text.matchAll(/#(\d+) /g)].map(([, digits]) => Number(digits)));
  if (number > 0 && /H100|包年|按量|one-year|on.demand/i.test(words)) return call("task_update", { number });
  if (/A100/i.test(words)) return call("task_start", { title: t.title, goal: t.request });
  return say(t.scripted(t.request, t.followUp));
}

/** The next step follows from the thread alone, since an answer or a follow-up may enter it at any point. */
function taskStep(turn: ModelTurn, siteUrl: string): [Beat, Reply] {
  const wish = wishOf(heard(turn));
  const t = LINES[wish.language];
  const made = turn.messages.flatMap(({ calls }) => calls);
  const argumentsOf = (name: string) =>
    made.filter((each) => each.name === name).map((each) => JSON.parse(each.arguments));

  if (argumentsOf("web_search").length === 0) return ["search", call("web_search", { query: t.query })];
  const read = argumentsOf("web_read").length;
  if (read === 1 && !argumentsOf("task_report").some(({ question }) => question)) {
    const question = { text: t.question, options: [t.onDemand, t.yearly], default: t.onDemand };
    return ["ask", report("needs_you", undefined, question)];
  }
  const next = CLOUDS[read];
  if (next) {
    const reading = { name: "web_read", args: { url: siteUrl + next.path } };
    const noting = { name: "task_report", args: { status: "progress", message: t.progress(read + 1) } };
    return ["read", { calls: [reading, noting] }];
  }
  if (!CLOUDS.every(({ en, zh }) => turn.results.some((text) => text.includes(`${en} (${zh})`)))) {
    return ["report", report("failed", t.unread)];
  }

  const { path, content, message } = comparison(wish, siteUrl);
  if (argumentsOf("file_write").at(-1)?.content !== content) return ["write", call("file_write", { path, content })];
  const sinceWriting = turn.messages.slice(
    turn.messages.findLastIndex(({ calls }) => calls.some(({ name }) => name === "file_write")),
  );
  const delivered = sinceWriting.some(({ role, text }) => role === "tool" && text.startsWith("Delivered"));
  return ["report", report("done", delivered ? t.unchanged : message)];
}

/** Scripts the model, the site and the search for the story that the demo shows and e2e/story.spec.ts checks. */
export function scriptStory(stage: Stage, pace: Pace): void {
  const { model, site, hits } = stage;
  scriptWatch(stage);
  for (const cloud of CLOUDS) {
    site.pages[cloud.path] = pricingPage(cloud);
    hits.push({ title: `${cloud.en}: GPU prices`, url: site.url + cloud.path, snippet: "A100 and H100, by the hour." });
  }
  // The empty marker is in every message.
  model.chat(
    "",
    ...Array(MOST_STEPS).fill((turn: ModelTurn) => ({ ...chatReply(turn, site.url), paceMs: pace.chunkMs })),
  );
  model.task(
    "",
    ...Array(MOST_STEPS).fill(async (turn: ModelTurn) => {
      const [beat, reply] = taskStep(turn, site.url);
      await pace.before(beat);
      return reply;
    }),
  );
}
