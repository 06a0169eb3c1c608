import { catalogue } from "./catalogue";

export const needs = catalogue(
  {
    empty: "Nothing needs you",
    later: "{count, number} more will show as you answer these.",
    answer: "Your answer",
    ownWords: "Or in your own words",
    send: "Send",
    settings: "Open Settings",
    answered: "You answered: {answer}",
    answeredFirst: "Already answered elsewhere: {answer}",
    expired: "Expired",
    closed: "No longer open",
    unsent: "Not sent: {text}",
  },
  {
    empty: "没有要你处理的事",
    later: "处理完这些，还有 {count, number} 件。",
    answer: "你的回答",
    ownWords: "或者直接告诉它",
    send: "发送",
    settings: "打开设置",
    answered: "你的回答：{answer}",
    answeredFirst: "已在别处回答：{answer}",
    expired: "已过期",
    closed: "已关闭",
    unsent: "未发送：{text}",
  },
);
