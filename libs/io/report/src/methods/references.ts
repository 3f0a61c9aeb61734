/** The authors, title and journal of each work. */
const WORKS = {
  merl: [
    "Merl D, Chen JL, Chi JT, West M",
    "An integrative analysis of cancer gene expression studies using Bayesian latent factor modeling",
    "Ann Appl Stat 2009",
  ],
  shen: [
    "Shen R, Ghosh D, Chinnaiyan AM",
    "Prognostic meta-signature of breast cancer developed by two-stage mixture modeling of microarray data",
    "BMC Genomics 2004;5:94",
  ],
  carvalho: [
    "Carvalho CM, Chang J, Lucas JE, Nevins JR, Wang Q, West M",
    "High-dimensional sparse factor modeling: applications in gene expression genomics",
    "J Am Stat Assoc 2008;103:1438–56",
  ],
  hans: [
    "Hans C, Dobra A, West M",
    "Shotgun stochastic search for “large p” regression",
    "J Am Stat Assoc 2007;102:507–16",
  ],
  parmigiani: [
    "Parmigiani G, Garrett ES, Anbazhagan R, Gabrielson E",
    "A statistical framework for expression-based molecular classification in cancer",
    "J R Stat Soc B 2002;64:717–36",
  ],
  troyanskaya: [
    "Troyanskaya O, Cantor M, Sherlock G, et al",
    "Missing value estimation methods for DNA microarrays",
    "Bioinformatics 2001;17:520–5",
  ],
  harrell: [
    "Harrell FE, Califf RM, Pryor DB, Lee KL, Rosati RA",
    "Evaluating the yield of medical tests",
    "JAMA 1982;247:2543–6",
  ],
  delong: [
    "DeLong ER, DeLong DM, Clarke-Pearson DL",
    "Comparing the areas under two or more correlated receiver operating characteristic curves: a nonparametric approach",
    "Biometrics 1988;44:837–45",
  ],
  roever: [
    "Röver C",
    "Bayesian random-effects meta-analysis using the bayesmeta R package",
    "J Stat Softw 2020;93(6)",
  ],
  vehtari: [
    "Vehtari A, Gelman A, Simpson D, Carpenter B, Bürkner PC",
    "Rank-normalization, folding, and localization: an improved R-hat for assessing convergence of MCMC",
    "Bayesian Anal 2021;16:667–718",
  ],
  benjamini: [
    "Benjamini Y, Hochberg Y",
    "Controlling the false discovery rate: a practical and powerful approach to multiple testing",
    "J R Stat Soc B 1995;57:289–300",
  ],
} as const;

type Work = keyof typeof WORKS;

/** Returns the citation numbers of `works`, as in `[1, 2]`. */
export type CitationFormatter = (...works: Work[]) => string;

/** Numbers the works in the order of their first citation, and lists only those that were cited. */
export function createBibliography(): { cite: CitationFormatter; listReferences: () => string[] } {
  const cited: Work[] = [];
  const getCitationNumber = (work: Work) => cited.indexOf(work) + 1 || cited.push(work);
  return {
    cite: (...works) =>
      `[${works
        .map(getCitationNumber)
        .sort((a, b) => a - b)
        .join(", ")}]`,
    listReferences: () => cited.map((work) => `${WORKS[work].join(". ")}.`),
  };
}
