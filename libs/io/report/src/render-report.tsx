// The worker build is a single file, and loads in a third of the time.
import { parseHTML } from "linkedom/worker";
import type { ComponentChildren } from "preact";
import { renderToString } from "preact-render-to-string";
import { SummarySection } from "./summary/summary";
import { MethodsSection } from "./methods/methods";
import { type RenderPass, RenderPassContext } from "./page";
import { AllMethodsSection } from "./sections/all-methods";
import { CalibrationSection } from "./sections/calibration";
import { ComparisonsSection } from "./sections/comparisons";
import { ConvergenceSection } from "./sections/convergence";
import { DuplicatesSection } from "./sections/duplicates";
import { EnrichmentSection } from "./sections/enrichment";
import { FactorsSection } from "./sections/factors";
import { CoefficientsSection } from "./sections/meta/coefficients";
import { HeldOutSection } from "./sections/meta/held-out";
import { PanelSection } from "./sections/meta/panel";
import { MetaSignatureSection } from "./sections/meta/signature";
import { ProvenanceSection } from "./sections/provenance";
import { QualitySection } from "./sections/quality";
import { SignaturesSection } from "./sections/signatures";
import { StudiesSection } from "./sections/studies";
import { SurvivalSection } from "./sections/survival";
import { TreatmentSection } from "./sections/treatment";
import { ValidationSection } from "./sections/validation";
import { REPORT_CSS } from "./style";
import type { ReportData } from "./types";

const SECTIONS = Object.entries({
  Findings: SummarySection,
  Studies: StudiesSection,
  Duplicates: DuplicatesSection,
  Signatures: SignaturesSection,
  Factors: FactorsSection,
  Survival: SurvivalSection,
  Validation: ValidationSection,
  "Held-out studies": (data: ReportData) => !data.meta?.crossValidation && HeldOutSection(data),
  "Cross-validation": (data: ReportData) => data.meta?.crossValidation && HeldOutSection(data),
  "Clinical covariates": CoefficientsSection,
  Comparisons: ComparisonsSection,
  Calibration: CalibrationSection,
  "All methods": AllMethodsSection,
  Treatment: TreatmentSection,
  Panel: PanelSection,
  "Meta-signature": MetaSignatureSection,
  Enrichment: EnrichmentSection,
  Quality: QualitySection,
  Convergence: ConvergenceSection,
  Methods: MethodsSection,
  Provenance: ProvenanceSection,
}).map(([title, Content]) => ({ id: title.toLowerCase().replace(" ", "-"), title, Content }));

const CONTENT_SECURITY_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/**
 * Returns the text of `report.html`: one page without scripts or requests. A first pass finds the
 * non-empty sections and the figure and table numbers, so that cross-references can point forwards.
 */
export function renderReport(data: ReportData): string {
  const render = (content: ComponentChildren, pass: RenderPass) =>
    renderToString(<RenderPassContext.Provider value={pass}>{content}</RenderPassContext.Provider>);
  const firstPass: RenderPass = { counts: { Figure: 0, Table: 0 }, idsByLabel: new Map() };
  const sections = SECTIONS.filter(({ Content }) => render(<Content {...data} />, firstPass));
  const html = render(<Report data={data} sections={sections} />, {
    counts: { Figure: 0, Table: 0 },
    idsByLabel: firstPass.idsByLabel,
    document: parseHTML("<html></html>").document,
  });
  return `<!doctype html>\n${html}\n`;
}

function Report({ data, sections }: { data: ReportData; sections: typeof SECTIONS }) {
  const { version, seed } = data.provenance;
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={CONTENT_SECURITY_POLICY} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <link rel="icon" href="data:," />
        <title>{data.name}</title>
        <style dangerouslySetInnerHTML={{ __html: REPORT_CSS }} />
      </head>
      <body>
        <header>
          <h1>{data.name}</h1>
          <p class="subtitle">{`Analysis report · metafactor ${version} · seed ${seed}`}</p>
          <nav>
            {sections.map(({ id, title }) => (
              <a href={`#${id}`}>{title}</a>
            ))}
          </nav>
        </header>
        <main>
          {sections.map(({ id, title, Content }) => (
            <section id={id}>
              <h2>{title}</h2>
              <Content {...data} />
            </section>
          ))}
        </main>
      </body>
    </html>
  );
}
