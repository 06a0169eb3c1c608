export type LinkedFile = { name: string; url: string };

function decoded(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The address of the delivered file that a relative link names: by its path, else by its name alone. */
export function fileUrl(href: string, files: readonly LinkedFile[]): string | undefined {
  if (/^([a-z][a-z\d+.-]*:|\/\/)/i.test(href)) return undefined;
  const path = decoded(href).replace(/^\.?\//, "");
  const file = files.find(({ name }) => name === path) ?? files.find(({ name }) => baseName(name) === baseName(path));
  return file?.url;
}

/** Where a link written by a model may lead: the web, an e-mail address or a delivered file. */
export function linkUrl(href: string, files: readonly LinkedFile[]): string | undefined {
  return /^(https?:\/\/|mailto:)/i.test(href) ? href : fileUrl(href, files);
}
