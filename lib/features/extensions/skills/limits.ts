export const MB = 2 ** 20;

export const MOST_SKILLS = 200;
/** Of all a user's skills together, and of what one archive unpacks to. */
export const MOST_BYTES = 200 * MB;
export const MOST_FILES = 500;
export const LARGEST_SKILL = 25 * MB;
export const LARGEST_MANIFEST = 256 * 1024;
export const LARGEST_UPLOAD = 30 * MB;
/** Of an archive, a folder or a repository, whether or not they belong to a skill. */
export const MOST_ENTRIES = 20_000;

const CLUTTER =
  /(^|\/)(__MACOSX|\.git|node_modules|__pycache__|\.venv|\.DS_Store|Thumbs\.db|desktop\.ini|\._[^/]*)(\/|$)/i;

/** What systems and tools leave in a folder, and no author meant to pass on. */
export const isClutter = (path: string): boolean => CLUTTER.test(path);
