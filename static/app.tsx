import { render } from "preact";
import { App } from "./shell/app";

// Relative URLs need the final slash of a sub-path, which people leave out.
if (!/\/(index\.html)?$/.test(location.pathname)) {
  history.replaceState(null, "", `${location.pathname}/${location.search}${location.hash}`);
}

render(<App />, document.getElementById("app") as HTMLElement);
