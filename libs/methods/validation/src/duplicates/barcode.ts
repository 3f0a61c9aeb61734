/** Matches the project, site, participant and sample type. R replaces the hyphens by periods. */
const BARCODE = /^TCGA[-._]([A-Z\d]{2})[-._]([A-Z\d]{4})(?:$|[-._](\d\d)?)/i;

/** Parses a TCGA barcode such as `TCGA-A1-A0SB-01A`. Returns undefined for any other id. */
export function parseTcgaBarcode(id: string): { patient: string; sampleType: number } | undefined {
  const [match, site, participant, sampleType = 0] = BARCODE.exec(id) ?? [];
  if (match === undefined) return undefined;
  return { patient: `TCGA-${site}-${participant}`.toUpperCase(), sampleType: Number(sampleType) };
}
