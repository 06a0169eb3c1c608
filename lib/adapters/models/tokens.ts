import { estimateTokenCount } from "tokenx";

const SAMPLES = 16;
const SAMPLE_LENGTH = 192;
/** tokenx counts blank space as free; tokenizers do not. */
const MOST_CHARACTERS_PER_TOKEN = 16;
const GOLDEN_RATIO = 0.618;
const HALF_CHARACTERS = /^[\uDC00-\uDFFF]|[\uD800-\uDBFF]$/g;

function sampled(text: string): number {
  const stride = text.length / SAMPLES;
  let tokens = 0;
  for (let index = 0; index < SAMPLES; index++) {
    // Uneven offsets, so that a text with a regular layout is not met at the same column each time.
    const start = Math.floor(index * stride + ((index * GOLDEN_RATIO) % 1) * (stride - SAMPLE_LENGTH));
    tokens += estimateTokenCount(text.slice(start, start + SAMPLE_LENGTH).replace(HALF_CHARACTERS, ""));
  }
  return (tokens * stride) / SAMPLE_LENGTH;
}

/** A guess for budgets and compaction. A long text is sampled, so the cost does not grow with it. */
export function estimateTokens(text: string): number {
  const tokens = text.length > SAMPLES * SAMPLE_LENGTH ? sampled(text) : estimateTokenCount(text);
  return Math.ceil(Math.max(tokens, text.length / MOST_CHARACTERS_PER_TOKEN));
}
