import { isDeepStrictEqual } from "node:util";
import type { Failure, Trouble } from "./replies";
import type { ModelTurn } from "./turn";

export type Profile = {
  model: string;
  /** Where the real one lives. */
  home: string;
  /** `n` counts the server's calls, `at` those of one reply. */
  id?(name: string, n: number, at: number): string | undefined;
  index?: "none" | "zero";
  /** Calls come in one piece each, not in interleaved deltas. */
  whole?: "text" | "object";
  /** Later deltas carry an empty id and name. */
  blanks?: boolean;
  thinking?: "reasoning_content" | "reasoning" | "reasoning_details" | "tags" | "closing_tag";
  signs?: boolean;
  stopsOnCalls?: boolean;
  usage?: "deepseek" | "in_choice" | "with_cost" | "timings";
  comments?: boolean;
  errorsInArray?: boolean;
  /** The status of a request that breaks the common rules, when not 400. */
  brokenStatus?: number;
  errors?: Partial<Record<Trouble, Failure>>;
  refuse?(turn: ModelTurn): string | false | undefined;
};

const error = (status: number, message: string, code: unknown = null): Failure => ({
  status,
  error: { message, code },
});

export const ERRORS: Record<Trouble, Failure> = {
  money: error(
    429,
    "You exceeded your current quota, please check your plan and billing details.",
    "insufficient_quota",
  ),
  overflow: error(400, "Your input exceeds the context window of this model.", "context_length_exceeded"),
  throttle: {
    ...error(429, "Rate limit reached for requests.", "rate_limit_exceeded"),
    headers: { "retry-after": "2" },
  },
  badKey: error(401, "Incorrect API key provided.", "invalid_api_key"),
  noModel: error(404, "The model does not exist or you do not have access to it.", "model_not_found"),
};

export const THOUGHT = "Let me think: 先想一想.";
export const SIGNATURE = "c2lnbmVk";
export const DETAILS = [
  { type: "reasoning.text", text: THOUGHT, signature: SIGNATURE, index: 0 },
  { type: "reasoning.encrypted", data: "ZW5jcnlwdGVk", index: 1 },
];

const assistants = (turn: ModelTurn) => turn.messages.filter(({ role }) => role === "assistant");
const callsOf = (turn: ModelTurn) => turn.messages.flatMap(({ calls }) => calls);
const oldCap = ({ body }: ModelTurn) => "max_completion_tokens" in body && "Unknown parameter: max_completion_tokens";
const TOO_LONG = "This model's maximum context length is 131072 tokens. However, you requested 140000 tokens.";

function foreignField(turn: ModelTurn, allowed: string[] = []): string | undefined {
  const keys = [...assistants(turn), ...callsOf(turn)].flatMap(({ raw }) => Object.keys(raw));
  const vendor = ["reasoning_content", "reasoning", "reasoning_details", "extra_content"];
  const found = keys.find((key) => vendor.includes(key) && !allowed.includes(key));
  return found && `Unknown name "${found}": Cannot find field.`;
}

function openaiFault(turn: ModelTurn): string | false | undefined {
  const { body, api } = turn;
  if ("max_tokens" in body) return "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.";
  if ("temperature" in body) return "Unsupported parameter: 'temperature' is not supported with this model.";
  if (callsOf(turn).some(({ id }) => id.length > 40)) return "Invalid tool call id: string too long.";
  if (api === "chat" && turn.tools.length > 0 && body.reasoning_effort !== "none") {
    return "Function tools with reasoning_effort are not supported in /v1/chat/completions. Please use /v1/responses.";
  }
  return foreignField(turn);
}

function geminiFault(turn: ModelTurn): string | false | undefined {
  const known = /^(model|messages|tools|stream|stream_options|temperature|reasoning_effort|max_(completion_)?tokens)$/;
  const unknown = Object.keys(turn.body).find((key) => !known.test(key));
  if (unknown) return `Unknown name "${unknown}": Cannot find field.`;
  const signed = new RegExp(`"thought_signature":"(${SIGNATURE}|skip_thought_signature_validator)"`);
  const bare = assistants(turn).some(({ calls: [first] }) => first && !signed.test(JSON.stringify(first.raw)));
  return bare ? "Function call is missing a thought_signature." : foreignField(turn, ["extra_content"]);
}

const profiles = {
  plain: { model: "fake-model", home: "https://models.example/v1" },
  openai: { model: "gpt-5.4", home: "https://api.openai.com/v1", refuse: openaiFault },
  deepseek: {
    model: "deepseek-v4-flash",
    home: "https://api.deepseek.com/v1",
    thinking: "reasoning_content",
    usage: "deepseek",
    comments: true,
    errors: {
      money: error(402, "Insufficient Balance"),
      overflow: error(400, TOO_LONG),
      noModel: error(400, "Model Not Exist"),
    },
    refuse: (turn) =>
      oldCap(turn) ||
      (turn.tools.length > 0 &&
        assistants(turn).some(({ raw }) => typeof raw.reasoning_content !== "string") &&
        "The reasoning_content in the thinking mode must be passed back to the API."),
  },
  qwen: {
    model: "qwen-plus",
    home: "https://dashscope.aliyuncs.com/compatible-mode/v1",
    blanks: true,
    thinking: "reasoning_content",
    errors: {
      money: error(400, "Access denied, please make sure your account is in good standing.", "Arrearage"),
      overflow: error(400, "InternalError.Algo.InvalidParameter: Range of input length should be [1, 129024]"),
      throttle: ERRORS.money,
    },
    refuse: ({ body }) =>
      !body.stream && body.enable_thinking !== false && "enable_thinking must be set to false for non-streaming calls",
  },
  kimi: {
    model: "kimi-k2.6",
    home: "https://api.moonshot.cn/v1",
    id: (name, _, at) => `functions.${name}:${at}`,
    thinking: "reasoning_content",
    usage: "in_choice",
    errors: {
      money: error(429, "Your account is suspended due to insufficient balance, please recharge your account"),
      overflow: error(400, "Invalid request: Your request exceeded model token limit: 262144"),
    },
    refuse: (turn) =>
      oldCap(turn) ||
      ("temperature" in turn.body && "invalid temperature: only 1 is allowed for this model") ||
      ("thinking" in turn.body && "reasoning_effort" in turn.body && "cannot specify thinking and reasoning_effort") ||
      (assistants(turn).some(({ raw, calls }) => calls.length > 0 && !raw.reasoning_content) &&
        "thinking is enabled but reasoning_content is missing in assistant tool call message"),
  },
  glm: {
    model: "glm-5",
    home: "https://open.bigmodel.cn/api/paas/v4",
    whole: "text",
    thinking: "reasoning_content",
    errors: {
      money: error(429, "余额不足或无可用资源包,请充值。", "1113"),
      overflow: error(400, "Prompt 超长", "1261"),
      noModel: error(400, "模型不存在，请检查模型代码。", "1211"),
    },
    refuse: (turn) => oldCap(turn) || ((turn.body.tool_choice ?? "auto") !== "auto" && "tool_choice must be auto"),
  },
  gemini: {
    model: "gemini-3-flash-preview",
    home: "https://generativelanguage.googleapis.com/v1beta/openai",
    index: "none",
    whole: "text",
    signs: true,
    stopsOnCalls: true,
    errorsInArray: true,
    errors: {
      money: error(429, "Your prepayment credits are depleted.", 429),
      overflow: error(400, "The input token count (1200000) exceeds the maximum number of tokens allowed.", 400),
      throttle: error(429, "You exceeded your current quota, please check your plan and billing details.", 429),
      badKey: error(400, "API key not valid. Please pass a valid API key.", 400),
    },
    refuse: geminiFault,
  },
  anthropic: {
    model: "claude-sonnet-4-5",
    home: "https://api.anthropic.com/v1",
    id: (_, n) => `toolu_${n}`,
    errors: {
      money: error(400, "Your credit balance is too low to access the Anthropic API."),
      overflow: error(400, "prompt is too long: 210000 tokens > 200000 maximum"),
    },
    refuse: (turn) =>
      callsOf(turn).some(({ id }) => !/^[\w-]+$/.test(id)) && "tool_use.id: String should match '^[a-zA-Z0-9_-]+$'",
  },
  openrouter: {
    model: "anthropic/claude-sonnet-4.5",
    home: "https://openrouter.ai/api/v1",
    id: (_, n) => `routed_${n}`,
    thinking: "reasoning_details",
    usage: "with_cost",
    comments: true,
    errors: {
      money: error(402, "Insufficient credits. Add more and retry.", 402),
      overflow: error(400, "This endpoint's maximum context length is 200000 tokens.", 400),
      throttle: { ...error(402, "Too many credits are held in flight.", 402), headers: { "retry-after": "2" } },
      noModel: error(400, "nothing/here is not a valid model ID", 400),
    },
    refuse: (turn) =>
      assistants(turn).some(
        ({ raw, calls }) => calls[0]?.id.startsWith("routed_") && !isDeepStrictEqual(raw.reasoning_details, DETAILS),
      ) && "Thinking blocks cannot be modified or left out.",
  },
  ollama: {
    model: "qwen3:8b",
    home: "http://localhost:11434/v1",
    id: () => undefined,
    index: "zero",
    whole: "text",
    thinking: "tags",
    refuse: oldCap,
  },
  vllm: {
    model: "Qwen/Qwen3-30B-A3B-Thinking-2507",
    home: "http://localhost:8000/v1",
    id: (_, n) => `chatcmpl-tool-${String(n).padStart(32, "0")}`,
    thinking: "reasoning",
    errors: { overflow: error(400, TOO_LONG, 400) },
  },
  vllmUnparsed: { model: "deepseek-ai/DeepSeek-R1", home: "http://localhost:8000/v1", thinking: "closing_tag" },
  llamacpp: {
    model: "local.gguf",
    usage: "timings",
    home: "http://localhost:8080/v1",
    id: () => "",
    whole: "object",
    brokenStatus: 500,
    errors: { overflow: error(400, "the request exceeds the available context size, try increasing it", 400) },
  },
} satisfies Record<string, Profile>;

export type ProfileName = keyof typeof profiles;
export const PROFILES: Record<ProfileName, Profile> = profiles;
