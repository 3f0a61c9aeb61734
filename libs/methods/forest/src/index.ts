export { type ForestModel, forestModelSchema, scoreForest } from "./model";
export { trainForest } from "./train";
