import type { ComponentChildren } from "preact";
import { useLocation } from "preact-iso/router";
import { useEffect, useId } from "preact/hooks";
import { buildUrl } from "./links";

interface PageProps {
  title: string;
  /** The type of the page's entity, such as "Gene", shown above the title. */
  eyebrow?: ComponentChildren;
  lead?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function PageLayout({ title, eyebrow, lead, actions, children }: PageProps) {
  useEffect(() => void (document.title = `${title} · metafactor`), [title]);
  return (
    <>
      <div class="heading">
        <div>
          {eyebrow && <p class="eyebrow">{eyebrow}</p>}
          <h1>{title}</h1>
          {lead && <p class="lead">{lead}</p>}
        </div>
        {actions && <div class="actions">{actions}</div>}
      </div>
      {children}
    </>
  );
}

interface CardProps {
  title: string;
  note?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function Card({ title, note, actions, children }: CardProps) {
  const id = useId();
  return (
    <section class="card" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {actions && <div class="actions">{actions}</div>}
        {note && <p>{note}</p>}
      </header>
      {children}
    </section>
  );
}

type Fact = { name: string; value: ComponentChildren; note?: ComponentChildren };

/** Renders a row of summary statistics. Falsy items of `facts` are omitted. */
export function SummaryStatistics({ facts }: { facts: (Fact | false | null | undefined)[] }) {
  return (
    <dl class="facts">
      {facts.map(
        (fact) =>
          fact && (
            <div>
              <dt>{fact.name}</dt>
              <dd>
                <b>{fact.value}</b>
                {fact.note && <span>{fact.note}</span>}
              </dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** Renders links that set the query parameter `name`. The first of `choices` is the default. */
export function QueryParameterSelector({
  label,
  name,
  choices,
}: {
  label: string;
  name: string;
  choices: [string, string][];
}) {
  const { path, query } = useLocation();
  const selected = query[name] || choices[0][0];
  return (
    <nav class="choices" aria-label={label}>
      {choices.map(([value, text]) => (
        <a
          href={buildUrl(path, { ...query, [name]: value })}
          aria-current={value === selected ? "true" : undefined}
        >
          {text}
        </a>
      ))}
    </nav>
  );
}

export function KindSelector() {
  return (
    <QueryParameterSelector
      label="Kind"
      name="kind"
      choices={[
        ["", "All"],
        ["factor", "Factors"],
        ["signature", "Signatures"],
        ["meta-signature", "Meta-signatures"],
      ]}
    />
  );
}
