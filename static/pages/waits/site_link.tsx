import type { VNode } from "preact";
import type { WaitSite } from "../../api/waits";
import { FunctionName } from "../../components/function_name";
import { placeName } from "../../logic/names";
import { tabHref, type ViewProps } from "../run/view";

/** The source at the line that waited. `labels` narrows it to the waits of a table's row. */
export function siteHref(view: ViewProps, site: WaitSite, labels?: string): string {
  const place = { metric: null, file: site.file, line: site.line, ...(labels && { labels }) };
  return tabHref(view, "source", site.function_id, place);
}

interface Props {
  site: WaitSite;
  href: string;
  tabIndex?: number;
}

export function SiteLink({ site, href, tabIndex }: Props): VNode {
  // A marker, such as [thread start], is its own module and has no code to show.
  if (site.module === site.function) return <span class="site-marker muted">{site.function}</span>;
  // Code without a symbol is named after its module already.
  const module = site.function.startsWith(`${site.module}+`) ? null : site.module;
  const place = placeName(site.file, site.line) || module;
  return (
    <FunctionName
      name={site.function}
      signature={site.signature}
      href={href}
      tabIndex={tabIndex}
      // The row must not take the click for its own.
      onClick={(event) => event.stopPropagation()}
    >
      <span class="site-place muted" title={site.file ?? undefined}>
        {place}
      </span>
    </FunctionName>
  );
}
