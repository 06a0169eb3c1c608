"use client";

import { cjk } from "@streamdown/cjk";
import { useTranslations } from "next-intl";
import { type ComponentProps, createContext, type ReactNode, use } from "react";
import { type Components, defaultComponents, defaultRemarkPlugins, Streamdown } from "streamdown/core";
import { fileUrl, type LinkedFile, linkUrl } from "./links";

const NO_FILES: readonly LinkedFile[] = [];
const Files = createContext(NO_FILES);

function Anchor({ href = "", children }: ComponentProps<"a">): ReactNode {
  const url = linkUrl(href, use(Files));
  if (!url) return children;
  return (
    <a href={url} target="_blank" rel="noreferrer" className="link">
      {children}
    </a>
  );
}

/** Loading a remote image would send its address, and whatever a page made the model put there, to a stranger. */
function Picture({ src, alt }: ComponentProps<"img">): ReactNode {
  const t = useTranslations("common");
  const href = typeof src === "string" ? src : "";
  const url = fileUrl(href, use(Files));
  if (!url) return alt || t("image");
  // biome-ignore lint/performance/noImgElement: the optimizer cannot fetch a file that needs the user's cookie
  return <img src={url} alt={alt || t("image")} loading="lazy" />;
}

function Table({ children }: ComponentProps<"table">): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <div className="prose-table" tabIndex={0}>
      <table>{children}</table>
    </div>
  );
}

function Preformatted({ children }: ComponentProps<"pre">): ReactNode {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
  return <pre tabIndex={0}>{children}</pre>;
}

function Tick({ checked }: ComponentProps<"input">): ReactNode {
  return checked ? "☑" : "☐";
}

type Syntax = { type: string; value?: string; children?: Syntax[] };

/** `<br>` is the only way to break a line in a table cell, and models use it. */
function keepBreaks(node: Syntax): void {
  if (node.type === "html" && /^<br ?\/?>$/i.test(node.value ?? "")) node.type = "break";
  node.children?.forEach(keepBreaks);
}

// Plain tags, styled in prose.css, take the place of Streamdown's own widgets.
const COMPONENTS = {
  ...Object.fromEntries(Object.keys(defaultComponents).map((tag) => [tag, tag])),
  a: Anchor,
  img: Picture,
  input: Tick,
  table: Table,
  pre: Preformatted,
} as Components;

// With no rehype plugin, raw HTML stays text and no HTML parser is shipped.
const REHYPE_PLUGINS: [] = [];
const REMARK_PLUGINS = [...Object.values(defaultRemarkPlugins), () => keepBreaks];
const PLUGINS = { cjk };

type Props = { children: string; files?: readonly LinkedFile[]; streaming?: boolean };

export function Markdown({ children, files = NO_FILES, streaming = false }: Props): ReactNode {
  return (
    <Files value={files}>
      <Streamdown
        className="prose"
        mode={streaming ? "streaming" : "static"}
        parseIncompleteMarkdown={streaming}
        components={COMPONENTS}
        plugins={PLUGINS}
        remarkPlugins={REMARK_PLUGINS}
        rehypePlugins={REHYPE_PLUGINS}
      >
        {children}
      </Streamdown>
    </Files>
  );
}
