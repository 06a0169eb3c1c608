import { type Locale, type Words, words } from "@/lib/platform/i18n";
import { escapeMarkdown } from "@/lib/platform/text";
import { type Fault, isProviderFault } from "./fault";

type Reasons = Record<Exclude<Fault["code"], "reported" | "login">, (provider: string) => string>;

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
    expired: () => "It needed your approval, which expired, so that was not done.",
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
    expired: () => "需要你批准，但批准已过期，所以没有执行。",
    crashed: () => "连续三次被中断，所以不再重试了。原因记录在服务器日志里。",
  },
};

/** Tokens of history. */
export type Saving = { before: number; after: number };

function shrunk({ before, after }: Saving): Words {
  const [from, to] = [before, after].map((tokens) => tokens.toLocaleString("en"));
  return words(
    `The history that I see went from about ${from} tokens to ${to}. Your messages are all kept.`,
    `我看到的历史从约 ${from} token 变为 ${to}，聊天记录都还在。`,
  );
}

const en = {
  cutOff: "The call to the model was cut off before it had answered.",
  lenderMustMend:
    "The model that the owner shares with you is not working. Only they can mend that, and they have been told.",
  providerGone: (model: string): string =>
    `The model ${model} was chosen for this, but its provider has been deleted or is no longer shared. Choose another, under the chat's “Model and skills”, in the project or in Settings, then try again.`,
  disabled: "Your account was disabled, so I stopped.",
  fellBack: (model: string): string => `Until then I am using ${model}.`,
  compacted: {
    summary: (saving: Saving): string => `Summarised. ${shrunk(saving).en}`,
    local: (saving: Saving): string => `Shortened without a model. ${shrunk(saving).en}`,
    running: "A summary is already being written.",
    unneeded: "There is too little to compact yet.",
    busy: "A reply is under way. Compact once it is done, or stop it first.",
  },
  noTools: "The model answered, but did not call the test tool. Errand needs a model that supports tool calling.",
  approval: {
    title: "Needs your approval",
    why: {
      listed: "Your settings say to ask before this tool is used.",
      recursive_delete: "This deletes a whole folder or many files at once, and cannot be undone.",
      unclear: "Errand cannot tell for sure what this command does. It may delete files.",
      network:
        "This command uses the network. It can send out what is in its folders, and may reach this server and your private network.",
      login: "This uses your login to a site that you did not name, after reading text from outside.",
      payment: "This makes a payment.",
      message: "This sends a message to someone else.",
      widen: "This lets something do more than it could until now.",
      repeat: "This may repeat an earlier call whose result never came.",
      restored: "Errand was restored from a backup, and the original server may have done this already.",
      host: "This acts on the server, outside the agent's own folder.",
      outward: "This acts outside Errand.",
      exposed: "This sends data out, after reading text from outside that may have steered it.",
      read_only: "This writes a file, and the agent is read-only.",
    },
    alwaysCovers: (target: string): string =>
      `“Always” lets this rule do ${target} with any content, until you revoke it.`,
    approve: "Approve",
    refuse: "Refuse",
    always: "Always, for this rule",
  },
  reconcile: {
    title: "Did this happen?",
    text: "This call was cut off before its result came, so it may or may not have taken effect. It has not been repeated.",
    checked: "What I checked:",
    said: (words: string): string => `Answer: ${words}`,
    found: (words: string): string => `The agent had found: ${words}`,
    happened: "It happened",
    didNot: "It did not happen",
  },
  withdrawn: {
    ended: "The work ended first",
    movedOn: "You wrote something else instead",
    notNeeded: "The call can no longer run",
    foundOut: "The outcome came to light",
  },
};

export const TEXTS: Record<Locale, typeof en> = {
  en,
  "zh-CN": {
    cutOff: "模型还没答完，调用就中断了。",
    lenderMustMend: "所有者共享给你的模型现在用不了。这只能由所有者处理，我已经通知对方了。",
    providerGone: (model) =>
      `这里指定的模型是 ${model}，但它的模型服务已被删除或不再共享。请在对话的“模型和技能”、项目或设置里另选一个，然后再试一次。`,
    disabled: "你的账号被停用了，所以我停下了。",
    fellBack: (model) => `在此之前，我先用 ${model}。`,
    compacted: {
      summary: (saving) => `已生成摘要。${shrunk(saving)["zh-CN"]}`,
      local: (saving) => `已在本地精简，没有调用模型。${shrunk(saving)["zh-CN"]}`,
      running: "摘要已经在生成了。",
      unneeded: "内容还不多，不需要压缩。",
      busy: "还有回复没完成。等它结束，或者先停止它，再压缩。",
    },
    noTools: "模型有回应，但没有调用测试工具。Errand 需要支持工具调用的模型。",
    approval: {
      title: "需要你批准",
      why: {
        listed: "按你的设置，使用这个工具前要先问你。",
        recursive_delete: "这会删除整个文件夹，或一次删除多个文件，无法撤销。",
        unclear: "Errand 无法确定这条命令会做什么，它可能会删除文件。",
        network: "这条命令要联网。它可以把文件夹里的内容发送出去，也可能访问这台服务器和你的内网。",
        login: "这会在读过外部内容之后，使用你在某个网站的登录状态，而你没有提到过这个网站。",
        payment: "这会产生一笔付款。",
        message: "这会给别人发消息。",
        widen: "这会放宽现有的限制。",
        repeat: "之前有一次同样的调用没有收到结果，这次可能造成重复。",
        restored: "Errand 从备份恢复过，原来的服务器可能已经做过这件事。",
        host: "这会在服务器上执行操作，超出了助手自己的文件夹。",
        outward: "这项操作会作用到 Errand 之外。",
        exposed: "助手读过外部内容，可能受其诱导，而这项操作会向外发送数据。",
        read_only: "这会写入文件，而助手目前是只读的。",
      },
      alwaysCovers: (target) => `选“始终允许”后，这条规则执行 ${target} 时不论内容都不再问你，可以随时撤销。`,
      approve: "批准",
      refuse: "拒绝",
      always: "这条规则始终允许",
    },
    reconcile: {
      title: "这件事办成了吗？",
      text: "这次调用在收到结果前中断了，可能已经生效，也可能没有。我没有重复执行。",
      checked: "我查到的情况：",
      said: (words) => `答复：${words}`,
      found: (words) => `助手此前查到：${words}`,
      happened: "已经生效",
      didNot: "没有生效",
    },
    withdrawn: {
      ended: "工作已经先结束了",
      movedOn: "你发了新的消息",
      notNeeded: "这项操作已无法执行",
      foundOut: "结果已经查明",
    },
  },
};

/** One or two plain sentences. */
export function faultReason(code: keyof Reasons, provider: string, locale: Locale): string {
  return REASONS[locale][code](provider);
}

/** Markdown: the reason, then the provider's or the model's own words where they add something. */
export function describeFault({ code, detail = "", provider, model }: Fault, locale: Locale): string {
  if (code === "no_model" && model) return TEXTS[locale].providerGone(escapeMarkdown(model));
  if (code === "reported" || code === "login") return detail;
  if (provider?.borrowed && isProviderFault({ code })) return TEXTS[locale].lenderMustMend;
  const reason = faultReason(code, escapeMarkdown(provider?.name ?? ""), locale);
  if (!detail || code === "bad_key" || code === "no_balance") return reason;
  return `${reason}\n\n${(provider ? escapeMarkdown(detail) : detail).replace(/^/gm, "> ")}`;
}
