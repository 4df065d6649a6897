import { render } from "preact";
import { App } from "./App.tsx";
import { signIn } from "./api.ts";
import { followChanges } from "./live.ts";
import { followAddress } from "./route.ts";
import "../shared/base.css";
import "./styles/controls.css";
import "./styles/shell.css";
import "./styles/views.css";

signIn().then(() => {
  followAddress();
  followChanges();
  render(<App />, document.body);
});
