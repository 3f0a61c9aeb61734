export const createTestFile = (content) => ({ name: "data.tsv", bytes: Buffer.from(content) });

export const captureProblems = (promise) =>
  promise.then(
    () => Promise.reject(new Error("The input was accepted.")),
    (error) => (error.code === "input" ? error.problems : Promise.reject(error)),
  );
