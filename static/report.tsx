// An exported report: one page that has its data in itself, and asks nothing of any server.
import { render } from "preact";
import type { ReportData } from "./report/data";
import { ReportPage } from "./report/report_page";

const data: ReportData = JSON.parse(document.getElementById("data")?.textContent ?? "");
const isDark = matchMedia("(prefers-color-scheme: dark)").matches;

document.documentElement.dataset.theme = isDark ? "dark" : "light";
render(<ReportPage data={data} />, document.getElementById("report") as HTMLElement);
