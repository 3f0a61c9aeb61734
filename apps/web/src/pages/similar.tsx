import { WarningList } from "@metafactor/components";
import { formatCount, formatList } from "@metafactor/messages";
import { useLocation } from "preact-iso/router";
import { useEffect, useMemo, useState } from "preact/hooks";
import { usePages } from "../api/use-pages";
import { MatchTable } from "../parts/lists";
import { Card, PageLayout } from "../parts/page";
import { ProblemList } from "../parts/load-states";
import { type GeneList, parseGeneList } from "./gene-list";

/** The list is stored in the URL fragment, which can be long and is never sent to a server. */
const readListFromUrl = () => new URLSearchParams(location.hash.slice(1)).get("genes") ?? "";

export function SimilarPage() {
  const [submittedText, setSubmittedText] = useState(readListFromUrl);
  const [text, setText] = useState(submittedText);
  const { url, route } = useLocation();
  useEffect(() => {
    const read = () => [setSubmittedText, setText].forEach((set) => set(readListFromUrl()));
    read();
    addEventListener("hashchange", read);
    return () => removeEventListener("hashchange", read);
  }, [url]);
  const parsed = useMemo(() => parseGeneList(submittedText), [submittedText]);

  return (
    <PageLayout
      title="Match a gene list"
      lead="Find the stored signatures and factors that resemble a list of your own."
    >
      <Card
        title="Your genes"
        note="Symbols, separated by spaces, commas or lines. To compare direction too, give one symbol and its weight on each line."
      >
        <form
          class="prose"
          onSubmit={(event) => {
            event.preventDefault();
            route(`/similar#${new URLSearchParams({ genes: text })}`);
          }}
        >
          <textarea
            aria-label="Genes"
            rows={5}
            required
            spellcheck={false}
            placeholder="PGK1 LDHA SLC2A1 CA9 VEGFA"
            value={text}
            onInput={(event) => setText(event.currentTarget.value)}
          />
          <button class="primary">Find similar</button>
        </form>
      </Card>
      {typeof parsed === "string" ? (
        <ProblemList title="The list cannot be read" problems={[{ message: parsed }]} />
      ) : (
        parsed.genes.length > 0 && <Matches {...parsed} />
      )}
    </PageLayout>
  );
}

function Matches({ genes, weights }: GeneList) {
  const matches = usePages("findSimilar", { genes, weights }, ({ matches }) => matches, {
    size: 25,
  });
  const unknown = matches.value?.first.unknownGenes ?? [];
  return (
    <>
      <WarningList
        isCollapsible
        sentences={
          unknown.length > 0
            ? [
                `No stored signature involves ${formatCount(unknown.length, "gene")} of the list: ${formatList(unknown, 30)}.`,
              ]
            : []
        }
      />
      <MatchTable
        title={`Closest to your ${formatCount(genes.length, weights.length > 0 ? "weighted gene" : "gene")}`}
        rows={matches}
      />
    </>
  );
}
