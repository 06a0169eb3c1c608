/** Where a file of an agent's workspace is served. Safe to put in a Markdown link. */
export function fileUrl(agentId: string, path: string): string {
  return `/api/v1/agents/${encode(agentId)}/files/${path.split("/").map(encode).join("/")}`;
}

/** Percent-encodes all but the unreserved characters of RFC 3986. */
export function encode(name: string): string {
  return encodeURIComponent(name).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}
