import type { JoinBy } from "@metafactor/analysis";
import type { Calibration } from "@metafactor/calibration";
import type { RiskModel } from "@metafactor/classifier";
import type { CovariateModel } from "@metafactor/covariates";
import type { Matrix } from "@metafactor/matrix";
import type { ProjectionModel, ReferenceScaling } from "@metafactor/projection";
import type { PlatformMapping } from "@metafactor/study";
import type { RiskTerm } from "@metafactor/survival";

/** A model that can also score one sample at a time. */
export type ReferenceScorableModel = FactorModel | MetaModel;

/** The content of a model file. */
export type SavedModel = (ReferenceScorableModel | JsonModel) & {
  method: string;
  calibration?: Calibration;
};

/** The model of a learner whose `modelFormat` is a schema. */
export interface JsonModel extends Pick<MetaModel, "joinBy" | "symbols" | "platforms"> {
  learner: string;
  /** `symbols` and `platforms` are in the order of `parameters.genes`. */
  parameters: { genes: string[]; regression?: CovariateModel };
  weightedGenes: string[];
}

/** One cohort's platform and per-gene scaling, against which a single sample can be scored. */
export interface ModelReference extends PlatformMapping, ReferenceScaling {
  name: string;
  samples: number;
  /** Absent in a reference from a model file of format 1, under which no offset is subtracted. */
  offsetModel?: OffsetModel;
}

export interface OffsetModel {
  /** Genes outside the model, used only to estimate a sample's offset. */
  controls: { key: string; feature: string; occurrence: number; mean: number; spread: number }[];
  /** The model's genes and then the controls, × components. */
  components: Matrix;
}

export interface MetaModel {
  joinBy: JoinBy;
  /** The symbol of each gene of `scores`. */
  symbols: (string | null)[];
  /** For each training study, each gene's probe, or null if it has none. */
  platforms: (string | null)[][];
  /** `regression` is present for the method `combined`. */
  scores: RiskModel & { regression?: CovariateModel };
  references?: ModelReference[];
}

export interface FactorModel {
  joinBy: JoinBy;
  /** For each gene of `projection`, the training cohort's probe and its symbol. */
  probes: { feature: string; symbol: string | null }[];
  projection: ProjectionModel;
  /**
   * The model-averaged survival coefficients of the expression-only search. Empty without an
   * outcome.
   */
  risk: RiskTerm[];
  references?: ModelReference[];
}
