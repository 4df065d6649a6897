import type { JSX } from "preact";
import { count, visible } from "../shared/text.ts";
import { connection, get } from "./api.ts";
import { Access } from "./grants/Access.tsx";
import { History } from "./history/History.tsx";
import { type Loaded, revisions, useLoaded } from "./live.ts";
import { Dialogs } from "./parts/dialogs.tsx";
import { Icon } from "./parts/Icon.tsx";
import { Empty, Notice } from "./parts/notices.tsx";
import { Questions } from "./questions/Questions.tsx";
import { useWaiting } from "./questions/waiting.ts";
import { link, route } from "./route.ts";
import { switchTheme, theme } from "./theme.ts";
import { AddButton, DropTarget } from "./tools/adding.tsx";
import { Overview } from "./tools/Overview.tsx";
import { ToolList } from "./tools/ToolList.tsx";
import { ToolPage } from "./tools/ToolPage.tsx";
import type { Listing, Question } from "./types.ts";

function Section({ listing, waiting }: { listing: Listing; waiting: Loaded<Question[]> }): JSX.Element {
  const [section, name, tab] = route.value;
  if (section === "questions") {
    return (
      <main key={`questions/${name}`}>
        <Questions waiting={waiting} id={name} />
      </main>
    );
  }
  if (section === "grants")
    return (
      <main>
        <Access tools={listing.tools} />
      </main>
    );
  if (section === "history") {
    return (
      <main>
        <div class="page stack loose">
          <header>
            <h1>History</h1>
            <p class="lead">Calls from every toolcell process on this project, as they happen.</p>
          </header>
          <History tools={listing.tools} />
        </div>
      </main>
    );
  }
  return (
    <div class={name ? "split chosen" : "split"}>
      {listing.tools.length > 0 && <ToolList listing={listing} chosen={name} />}
      <main key={name}>{name ? <ToolPage name={name} tab={tab} /> : <Overview listing={listing} />}</main>
    </div>
  );
}

function Bar({ listing, questions }: { listing?: Listing; questions: number }): JSX.Element {
  const current = route.value[0] ?? "tools";
  const asking = listing?.tools.filter((tool) => tool.pending.length > 0).length ?? 0;
  return (
    <header class="top">
      <a class="brand" href={link()} aria-label="toolcell">
        <Icon name="cell" />
        <span>toolcell</span>
      </a>
      <span class="project" title={listing?.project}>
        {visible(listing?.project.split("/").at(-1) ?? "")}
      </span>
      <nav aria-label="Sections">
        {["Tools", "Grants", "History"].map((name) => (
          <a
            key={name}
            href={link(name.toLowerCase())}
            aria-current={name.toLowerCase() === current ? "page" : undefined}
          >
            {name}
            {name === "Grants" && asking > 0 && (
              <span class="tally" title="Tools that ask for more">
                {asking}
              </span>
            )}
          </a>
        ))}
      </nav>
      <div aria-live="polite">
        {questions > 0 && (
          <a class="button waiting" href={link("questions")} aria-label={`${count(questions, "question")} waiting`}>
            <Icon name="question" />
            {questions}
            <span class="label">waiting</span>
          </a>
        )}
      </div>
      <AddButton />
      <button type="button" class="button quiet" aria-label="Switch between light and dark" onClick={switchTheme}>
        <Icon name={theme.value === "dark" ? "sun" : "moon"} />
      </button>
    </header>
  );
}

function Project(): JSX.Element {
  const { value: listing, error } = useLoaded(() => get<Listing>("/api/tools"), "", revisions.tools.value);
  const waiting = useWaiting();
  const trouble =
    connection.value === "lost" ? "toolcell has stopped. Run `toolcell ui` and open the address that it prints" : error;
  return (
    <>
      <Bar listing={listing} questions={waiting.value?.length ?? 0} />
      {trouble && <Notice tone="bad" text={trouble} />}
      {listing && <Section listing={listing} waiting={waiting} />}
      <DropTarget />
      <Dialogs />
    </>
  );
}

export function App(): JSX.Element {
  if (connection.value !== "locked") return <Project />;
  return (
    <main class="locked">
      <Empty icon="secret" title="The console is locked">
        Open the whole address that <code>toolcell ui</code> printed. It ends in an access token, which is new for each
        run.
      </Empty>
    </main>
  );
}
