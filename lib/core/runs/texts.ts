import type { Locale } from "@/lib/platform/i18n";
import { escapeMarkdown } from "@/lib/platform/text";
import type { Fault } from "./fault";

type Reasons = Record<Exclude<Fault["code"], "reported">, (provider: string) => string>;

const REASONS: Record<Locale, Reasons> = {
  en: {
    passing: (provider) => `${provider} did not answer. It may be down or out of reach; try again later.`,
    bad_key: (provider) => `${provider} refused the API key. Enter a valid one in Settings.`,
    no_balance: (provider) => `The account at ${provider} is out of credit. Top it up, then try again.`,
    misconfigured: (provider) =>
      `${provider} cannot run this model as it is set up. Check its address and model name in Settings.`,
    overflow: () =>
      "This is too long for the model, even after shortening it. Set the model's context size in Settings, or choose a larger model.",
    no_vision: () => "This model cannot look at images. Choose a vision model in Settings.",
    refused: (provider) => `${provider} refused the request.`,
    aborted: () => "The call to the model was cut off.",
    no_model: () => "No model is connected yet. Connect one in Settings, then try again.",
    no_progress: () => "I was going round in circles, so I stopped.",
    no_reply: () => "The model stopped without giving a result.",
    time_limit: () => "This ran past its time limit, so I stopped.",
    budget: () => "This turn used up its budget, so I stopped. Tell me to go on, or to do it in the background.",
    crashed: () => "This was interrupted three times in a row, so I stopped trying. The server's log has the cause.",
  },
  "zh-CN": {
    passing: (provider) => `${provider} 没有响应，可能是服务故障或网络不通，请稍后再试。`,
    bad_key: (provider) => `${provider} 拒绝了 API 密钥，请在设置里换一个有效的密钥。`,
    no_balance: (provider) => `${provider} 的账户余额不足，请充值后再试。`,
    misconfigured: (provider) => `${provider} 无法按当前配置运行这个模型，请在设置里检查接口地址和模型名称。`,
    overflow: () => "内容压缩后仍然超出模型的上下文。请在设置里填写模型的上下文长度，或换一个更大的模型。",
    no_vision: () => "这个模型看不了图片，请在设置里选一个视觉模型。",
    refused: (provider) => `${provider} 拒绝了这次请求。`,
    aborted: () => "对模型的调用被中断了。",
    no_model: () => "还没有连接模型。请先在设置里连接，然后再试一次。",
    no_progress: () => "我一直在原地打转，所以先停下了。",
    no_reply: () => "模型没有给出结果就停下了。",
    time_limit: () => "超过了时间上限，所以先停下了。",
    budget: () => "这一轮的预算用完了，所以先停下了。你可以让我继续，或者让我放到后台做。",
    crashed: () => "连续三次被中断，所以不再重试了。原因记录在服务器日志里。",
  },
};

const en = {
  fellBack: (model: string): string => `Until then I am using ${model}.`,
  noTools: "The model answered, but did not call the test tool. Errand needs a model that supports tool calling.",
};

export const TEXTS: Record<Locale, typeof en> = {
  en,
  "zh-CN": {
    fellBack: (model) => `在此之前，我先用 ${model}。`,
    noTools: "模型有回应，但没有调用测试工具。Errand 需要支持工具调用的模型。",
  },
};

/** One or two plain sentences. */
export function faultReason(code: keyof Reasons, provider: string, locale: Locale): string {
  return REASONS[locale][code](provider);
}

/** Markdown: the reason, then the provider's or the model's own words where they add something. */
export function describeFault({ code, detail = "", provider }: Fault, locale: Locale): string {
  if (code === "reported") return detail;
  const reason = faultReason(code, escapeMarkdown(provider?.name ?? ""), locale);
  if (!detail || code === "bad_key" || code === "no_balance") return reason;
  return `${reason}\n\n${(provider ? escapeMarkdown(detail) : detail).replace(/^/gm, "> ")}`;
}
