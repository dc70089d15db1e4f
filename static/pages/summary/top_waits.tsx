// A wait run's top functions would all be the kernel's or the C library's, so it lists call sites.
import type { VNode } from "preact";
import type { Waits } from "../../api/waits";
import { Panel } from "../../components/panel";
import { ReasonName } from "../../components/reasons";
import { Loaded } from "../../components/states";
import { formatShare, formatTime } from "../../logic/format";
import { reasonColour } from "../../logic/reasons";
import { NO_FILTERS } from "../../logic/selection";
import { siteKey } from "../../logic/wait_rows";
import { NoSamples } from "../run/no_samples";
import { tabHref, useResult, type ViewProps } from "../run/view";
import { SiteLink, siteHref } from "../waits/site_link";

const SITES_LISTED = 10;

function Sites({ view, waits }: { view: ViewProps; waits: Waits }): VNode {
  const largest = waits.sites[0]?.total;
  if (!largest) return <NoSamples {...view} />;
  return (
    // Without a line to read, the system call says what the code does.
    <ol class="top-waits">
      {waits.sites.map((site) => (
        <li key={siteKey(site)}>
          <SiteLink site={site} href={siteHref(view, site)} />
          <span class="site-syscall muted" title="The system call">
            {!site.line && site.syscall}
          </span>
          <ReasonName name={site.reason ?? "unknown"} />
          <span class="bar">
            <span
              style={{
                width: `${(100 * site.total) / largest}%`,
                background: reasonColour(site.reason ?? "unknown"),
              }}
            />
          </span>
          <span class="numeric">{formatTime(site.total)}</span>
          <span class="numeric muted">{formatShare(site.total / waits.total)}</span>
        </li>
      ))}
    </ol>
  );
}

export function TopWaits({ view }: { view: ViewProps }): VNode {
  const query = { ...NO_FILTERS, metric: null, limit: SITES_LISTED };
  const waits = useResult<Waits>(view, "waits", query);
  const title = view.run.repeat > 1 ? "Where it waits, all executions together" : "Where it waits";
  return (
    <Panel title={title} aside={<a href={tabHref(view, "waits")}>All waits</a>}>
      <Loaded resource={waits}>{(data) => <Sites view={view} waits={data} />}</Loaded>
      {Boolean(waits.data?.total) && (
        <p class="footnote">
          Shares are of all threads' wait time, and not of the elapsed time as in the verdict.
        </p>
      )}
    </Panel>
  );
}
