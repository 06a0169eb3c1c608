export const CONNECT_SECONDS = 15;
/** `npx` may have to download the program first. */
export const START_SECONDS = 90;
/** Of silence. A report of progress starts it again. */
export const REPLY_SECONDS = 120;
export const LIST_SECONDS = 30;

export const MESSAGE_MB = 8;
export const MESSAGE_BYTES: number = MESSAGE_MB * 2 ** 20;

export const MOST_LISTED = 1_000;
export const MOST_PAGES = 100;
/** Characters of all that a server lists of one kind. */
export const LIST_LENGTH: number = 4 * 2 ** 20;
/** Characters of all that it says of one tool. */
export const TOOL_LENGTH = 200_000;
export const DEEPEST = 64;
