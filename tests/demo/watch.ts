import { call, type ModelTurn, type Reply } from "../fakes/model";
import { htmlPage } from "../fakes/site";
import type { Language } from "./clouds";
import type { Stage } from "./stage";

export const WATCH = {
  en: {
    request: "Every morning at 8, check the kettle's price and tell me if it is under 200",
    text: "Tell me if the kettle is under ¥200",
    cheap: (price: number, was: number) => `The kettle is **¥${price}**, was ¥${was}.`,
  },
  zh: {
    request: "每天早上 8 点看看水壶的价格,低于 200 告诉我",
    text: "水壶低于 200 元就告诉我",
    cheap: (price: number, was: number) => `水壶降到 **¥${price}** 了，之前是 ¥${was}。`,
  },
};

const PATH = "/kettle";
/** One for each visit, the first of which makes the rule. The last one stays. */
const PRICES = [259, 259, 229, 199];

export function makeWatch(language: Language, siteUrl: string): Reply {
  const pages = [{ url: siteUrl + PATH, selector: ".price" }];
  return call("rule_create", {
    kind: "check",
    text: WATCH[language].text,
    schedule: { type: "daily", time: "08:00" },
    pages,
  });
}

/** A shop whose price falls as it is watched, and the check that watches it. */
export function scriptWatch({ model, site }: Stage): void {
  const coming = [...PRICES];
  site.pages[PATH] = () =>
    htmlPage("Kettle", `<h1>Kettle</h1><p class="price">CNY ${coming.length > 1 ? coming.shift() : coming[0]}</p>`);
  for (const { text, cheap } of Object.values(WATCH)) {
    model.task(text, (turn: ModelTurn) => {
      const value = Number(/CNY (\d+)/.exec(turn.text)?.[1]);
      const message = value < 200 ? cheap(value, PRICES.at(-2) ?? value) : undefined;
      return call("task_report", { status: "done", message, value, state: `¥${value}` });
    });
  }
}
