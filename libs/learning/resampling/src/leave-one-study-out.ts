import type { Resampling } from "@metafactor/learning";

export const leaveOneStudyOutResampling: Resampling = {
  name: "held-out",
  createSplits: (_, datasets) =>
    Promise.resolve(
      datasets.map((dataset, index) => ({
        training: datasets.toSpliced(index, 1),
        test: [{ dataset }],
      })),
    ),
};
