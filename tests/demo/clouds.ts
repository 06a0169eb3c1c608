import { htmlPage } from "../fakes/site";

/** Invented clouds at invented prices, in dollars per GPU and hour. The cheapest comes first. */
export const CLOUDS = [
  { path: "/teapot", en: "Teapot Cloud", zh: "茶壶云", A100: 1.1, H100: 2.2 },
  { path: "/unicorn", en: "Unicorn Compute", zh: "独角兽算力", A100: 1.5, H100: 3 },
  { path: "/moonbase", en: "Moonbase Hosting", zh: "月球机房", A100: 2, H100: 4.4 },
] as const;

export type Cloud = (typeof CLOUDS)[number];
export type Language = "en" | "zh";

/** What the person has asked for so far. */
export type Wish = { language: Language; gpus: ("A100" | "H100")[]; yearly: boolean };

const YEARLY_SHARE = 0.7;

const TEXTS = {
  en: {
    title: (gpus: string[]) => `${gpus.join(" and ")} prices`,
    cloud: "Cloud",
    basis: (yearly: boolean) => `Per GPU and hour, ${yearly ? "on a one-year contract" : "on demand"}. `,
    fictional: "These clouds and prices are fictional.",
    cheapest: (cloud: string, price: string) => `**${cloud} is cheapest**, at ${price} an hour for an A100.`,
    file: "gpu-prices.html",
  },
  zh: {
    title: (gpus: string[]) => `${gpus.join(" 与 ")} 价格对比`,
    cloud: "云厂商",
    basis: (yearly: boolean) => `单卡每小时，${yearly ? "包年价" : "按量计费"}。`,
    fictional: "厂商和价格均为虚构。",
    cheapest: (cloud: string, price: string) => `**${cloud}最便宜**，A100 每小时 ${price}。`,
    file: "GPU价格对比.html",
  },
};

const STYLE =
  ":root{color-scheme:light dark}body{font:16px/1.6 system-ui;max-width:36rem;margin:3rem auto;padding:0 1.25rem}" +
  "table{width:100%;border-collapse:collapse}th,td{padding:.6rem 0;border-bottom:1px solid #8884;text-align:right}" +
  "th:first-child,td:first-child{text-align:left}";

const price = (dollars: number, yearly = false) => `$${(dollars * (yearly ? YEARLY_SHARE : 1)).toFixed(2)}`;

function htmlTable([head = [], ...rows]: string[][]): string {
  const row = (cells: string[], tag: string) => `<tr>${cells.map((cell) => `<${tag}>${cell}</${tag}>`).join("")}</tr>`;
  return `<table>\n${[row(head, "th"), ...rows.map((cells) => row(cells, "td"))].join("\n")}\n</table>`;
}

export function pricingPage(cloud: Cloud): string {
  const rows = (["A100", "H100"] as const).map((gpu) => [gpu, price(cloud[gpu]), price(cloud[gpu], true)]);
  const table = htmlTable([["GPU", "On demand", "One-year contract"], ...rows]);
  const body = `<h1>${cloud.en} (${cloud.zh})</h1><p>This cloud is fictional. It exists only in Errand's demo.</p>${table}`;
  const head = `<meta name="viewport" content="width=device-width"><style>${STYLE}</style>`;
  return htmlPage(`${cloud.en}: GPU prices`, `${head}<article>${body}</article>`);
}

/** The file that the task writes, and the result that names it. */
export function comparison({ language, gpus, yearly }: Wish, siteUrl: string) {
  const t = TEXTS[language];
  const head = [t.cloud, ...gpus];
  const prices = (cloud: Cloud) => gpus.map((gpu) => price(cloud[gpu], yearly));
  const content = [
    `<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">`,
    `<title>${t.title(gpus)}</title><style>${STYLE}</style>`,
    `<h1>${t.title(gpus)}</h1><p>${t.basis(yearly)}${t.fictional}</p>`,
    htmlTable([head, ...CLOUDS.map((cloud) => [cloud[language], ...prices(cloud)])]),
  ].join("\n");
  const rows = CLOUDS.map((cloud) => [`[${cloud[language]}](${siteUrl}${cloud.path})`, ...prices(cloud)]);
  const message = [
    t.cheapest(CLOUDS[0][language], price(CLOUDS[0].A100, yearly)),
    [head, ["---", ...gpus.map(() => "--:")], ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n"),
    `${t.basis(yearly)}${t.fictional} [${t.file}](${t.file})`,
  ].join("\n\n");
  return { path: t.file, content, message };
}
