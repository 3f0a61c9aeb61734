export const REPORT_CSS = `
:root { color-scheme: light; --sans: Helvetica, Arial, "Liberation Sans", sans-serif; }
body {
  max-width: 760px; margin: 48px auto; padding: 0 16px; color: #1a1a1a; background: white;
  font: 16px/1.5 Charter, Georgia, "Liberation Serif", serif; overflow-wrap: break-word;
  text-size-adjust: 100%; -webkit-text-size-adjust: 100%;
}
h1, h2, h3, h4, nav, table, figure, .subtitle, .caution, .notes { font-family: var(--sans); }
h1 { font-size: 28px; line-height: 1.2; margin: 0; }
h2 { font-size: 20px; margin: 40px 0 12px; padding-bottom: 4px; border-bottom: 1px solid #999; }
h3 { font-size: 15px; margin: 22px 0 4px; }
h4 { font-size: 13px; margin: 0 0 2px; font-weight: normal; }
h4 b { margin-right: 0.6em; font-size: 15px; }
h2, h3, h4, caption { break-after: avoid; }
p, ul, ol { margin: 8px 0; orphans: 3; widows: 3; }
h3 + p { margin-top: 0; }
ul, ol { padding-left: 24px; }
li { margin: 4px 0; }
.subtitle { color: #555; font-size: 14px; }
nav { display: flex; flex-wrap: wrap; gap: 4px 16px; font-size: 14px; }
a { color: #005a8e; text-decoration: none; }
.caution { font-size: 13px; padding: 6px 10px; border-left: 3px solid #d55e00; background: #fdf3ec; }
.notes { font-size: 13px; }
summary { font: 14px var(--sans); color: #005a8e; cursor: pointer; }
.ratio b, .ratio small, .estimate small { font: inherit; }
.flag { display: block; color: #a34400; font-weight: bold; }
figure, .table { margin: 24px 0; }
figure, .panel, tr, .caution, svg, figcaption { break-inside: avoid; }
figure:has(.panel:nth-child(7)) { break-inside: auto; }
figcaption, caption { font-size: 13px; line-height: 1.4; color: #333; text-align: left; }
figcaption { margin-top: 10px; break-before: avoid; }
caption { padding-bottom: 6px; }
svg { display: block; max-width: 100%; height: auto; }
.panels { display: flex; flex-wrap: wrap; gap: 16px 5%; }
.panel { flex: 0 1 47.5%; min-width: 0; }
.panel:only-child { margin: 0 auto; }
.panel.whole { flex-basis: 100%; }
.panel p { font-size: 12px; line-height: 1.3; margin: 4px 0 0; text-align: center; }
.narrow { display: none; }
.table { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 12.5px; line-height: 1.35; }
thead { border-top: 1.5px solid #1a1a1a; border-bottom: 1px solid #1a1a1a; }
tbody { border-bottom: 1.5px solid #1a1a1a; }
tbody tr + tr { border-top: 1px solid #e6e6e6; }
th, td { padding: 3px 6px; text-align: left; vertical-align: top; }
th { vertical-align: bottom; }
td.long { min-width: 90px; overflow-wrap: anywhere; }
td:has(+ .code) { min-width: 170px; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
td.number { white-space: nowrap; }
td.code { font: 11px/1.5 Menlo, Consolas, "Liberation Mono", monospace; overflow-wrap: anywhere; }
@media screen and (max-width: 660px) {
  body { max-width: 400px; margin: 24px auto; }
  h1 { font-size: 22px; }
  .panel { flex-basis: 100%; }
  .wide { display: none; }
  .narrow { display: block; }
  .stacked, .stacked caption, .stacked tbody { display: block; }
  .stacked thead { display: none; }
  .stacked tbody { border-top: 1.5px solid #1a1a1a; }
  .stacked tr { display: flex; flex-wrap: wrap; gap: 2px 14px; padding: 6px 0; }
  .stacked td { padding: 0; min-width: 0; width: auto; text-align: left; }
  .stacked td:first-child { flex-basis: 100%; font-weight: bold; }
  .stacked td.code { flex-basis: 100%; }
  .stacked td:empty { display: none; }
  .stacked td[data-heading]::before { content: attr(data-heading); display: block; color: #555; font-size: 11px; white-space: normal; }
}
@page { margin: 18mm 15mm; @bottom-center { content: counter(page); font: 9pt Helvetica, Arial, sans-serif; } }
@media print {
  body { margin: 0 auto; padding: 0; font-size: 14px; print-color-adjust: exact; }
  nav, summary { display: none; }
  ::details-content { content-visibility: visible; }
  a { color: inherit; }
  table, caption, figcaption, .caution, .notes, .panel p { font-size: 11px; }
  td.code { font-size: 9.5px; }
  .table { overflow: visible; }
  .table:not(:has(tr:nth-child(16))) { break-inside: avoid; }
}
`;
