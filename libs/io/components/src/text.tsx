import type { ValidationResult } from "@metafactor/validation";
import { describeValidation, formatCount, type StudyEndpoint } from "@metafactor/messages";
import type { ComponentChildren } from "preact";

/** Renders a message, with each span in backticks as code. */
export function FormattedMessage({ text }: { text: string }) {
  const parts = text.split(/`([^`]+)`/);
  return <>{parts.map((part, index) => (index % 2 ? <code>{part}</code> : part))}</>;
}

export function BulletList(props: { items: ComponentChildren[]; class?: string }) {
  if (props.items.length === 0) return null;
  return (
    <ul class={props.class}>
      {props.items.map((item) => (
        <li>{item}</li>
      ))}
    </ul>
  );
}

const MAX_EXPANDED_CAUTIONS = 2;

/** Renders a paragraph per sentence or, if `isCollapsible`, one list under a summary line. */
export function WarningList({
  sentences,
  isCollapsible,
}: {
  sentences: string[];
  isCollapsible?: boolean;
}) {
  const items = sentences.map((text) => <FormattedMessage text={text} />);
  if (!isCollapsible || items.length === 0) {
    return (
      <>
        {items.map((item) => (
          <p class="caution">
            <b>Caution. </b>
            {item}
          </p>
        ))}
      </>
    );
  }
  return (
    <details class="cautions" open={items.length <= MAX_EXPANDED_CAUTIONS}>
      <summary>{formatCount(items.length, "caution")}</summary>
      <BulletList items={items} />
    </details>
  );
}

/** Lists the conclusion and the comparisons of one model. `P = 0.03` is never broken across lines. */
export function ValidationSummary(props: {
  appraisal: ValidationResult;
  studies: StudyEndpoint[];
}) {
  const sentences = describeValidation(props.appraisal, props.studies);
  const items = sentences.map((text) => text.replace(/ ([=<]) /g, "\u00a0$1\u00a0"));
  return <BulletList class="prose" items={items} />;
}
