import { render } from "preact";

render(<h1>Perfboard</h1>, document.getElementById("app") as HTMLElement);
