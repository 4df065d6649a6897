// The waiting questions. Each is answered on a page of its own, so that none can slide under a click.

import type { JSX } from "preact";
import { visible } from "../../shared/text.ts";
import { get, post } from "../api.ts";
import { type Loaded, revisions, useLoaded } from "../live.ts";
import { report, toast } from "../parts/dialogs.tsx";
import { Icon } from "../parts/Icon.tsx";
import { Empty, Notice, Panel } from "../parts/notices.tsx";
import { YesOrNo } from "../parts/YesOrNo.tsx";
import { link } from "../route.ts";
import type { Question } from "../types.ts";

const WISH = { grants: "asks for access", call: "asks to run", changes: "asks to change files" };
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

const title = ({ tool, about }: Question) => `${visible(tool)} ${WISH[about]}`;
const caller = ({ client }: Question) => visible(client ?? "an unnamed client");

async function answer({ id, about, tool }: Question, yes: boolean): Promise<void> {
  try {
    await post(`/api/pending/${id}`, yes);
    const agreed =
      about === "grants" ? `Approved \`${tool}\`` : "The same call goes through once, when it is made again";
    toast(yes ? agreed : `You said no to \`${tool}\``);
    if (location.hash === link("questions", id)) location.replace(link("questions"));
  } finally {
    revisions.questions.value++;
  }
}

function Whole({ question }: { question: Question }): JSX.Element {
  const { id, project, workspace, expires } = question;
  const { value, error } = useLoaded(() => get<{ text: string }>(`/api/pending/${id}`), id, 0);
  return (
    <Panel title={title(question)}>
      <div class="body stack">
        <dl class="facts">
          <dt>Called by</dt>
          <dd>{caller(question)}</dd>
          <dt>Project</dt>
          <dd class="mono">{visible(project)}</dd>
          <dt>Workspace</dt>
          <dd class="mono">{visible(workspace)}</dd>
          <dt>Expires</dt>
          <dd>{CLOCK.format(new Date(expires))}</dd>
        </dl>
        {error && <Notice tone="bad" text={error} />}
        {value && <YesOrNo text={value.text} onAnswer={(yes) => answer(question, yes).catch(report)} />}
      </div>
    </Panel>
  );
}

function List({ questions }: { questions: Question[] }): JSX.Element {
  if (questions.length === 0) {
    return (
      <Empty icon="question" title="No question is waiting">
        When an agent's client cannot ask you itself, the question waits here.
      </Empty>
    );
  }
  return (
    <ul class="panel rows" aria-label="Questions">
      {questions.map((question) => (
        <li key={question.id} class="access">
          <strong>{title(question)}</strong>
          <p class="muted">
            Called by {caller(question)} in <span class="mono">{visible(question.workspace)}</span>
          </p>
          <a class="button" href={link("questions", question.id)}>
            Read
          </a>
        </li>
      ))}
    </ul>
  );
}

export function Questions({ waiting, id }: { waiting: Loaded<Question[]>; id?: string }): JSX.Element {
  const { value: questions, error } = waiting;
  const chosen = questions?.find((question) => question.id === id);
  return (
    <div class="page stack loose">
      <header>
        <h1>Questions</h1>
        <p class="lead">Calls that wait for your yes or no.</p>
      </header>
      {error && <Notice tone="bad" text={error} />}
      {chosen ? (
        <>
          <a class="link" href={link("questions")}>
            <Icon name="back" /> All questions
          </a>
          <Whole key={chosen.id} question={chosen} />
        </>
      ) : (
        questions && (
          <>
            {id && <Notice tone="warn" text="That question has expired or been answered" />}
            <List questions={questions} />
          </>
        )
      )}
    </div>
  );
}
