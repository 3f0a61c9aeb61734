import { createHash } from "node:crypto";
import { v1 } from "@metafactor/contracts";
import { createInputError } from "@metafactor/errors";
import type { NamedBytes } from "@metafactor/formats";
import { factorModelLearner, findLearner, recommendedLearner } from "@metafactor/learners";
import { fromCalibrationMessage, toCalibrationMessage } from "./calibration-messages";
import { fromComponentsMessage, toComponentsMessage } from "./component-messages";
import { fromFactorMessage, isValidFactorMessage, toFactorMessage } from "./factor-messages";
import { fromJsonMessage, toJsonMessage } from "./json-messages";
import { isJsonModel, isMetaModel } from "./type-guards";
import { fromMetaMessage, isValidMetaMessage, toMetaMessage } from "./meta-messages";
import { fromReferenceMessage, toReferenceMessage } from "./reference-messages";
import { getLinearScores } from "./references";
import type { ReferenceScorableModel, SavedModel } from "./types";

const FORMAT = "metafactor model";
const FORMAT_VERSION = 2;

export function encodeModel(model: SavedModel): Uint8Array {
  const message = isJsonModel(model) ? toJsonMessage(model) : toReferencedMessage(model);
  const calibration = model.calibration && toCalibrationMessage(model.calibration);
  const content = v1.SavedModel.encode({
    ...message,
    methodName: model.method,
    calibration,
  }).finish();
  const file = { format: FORMAT, formatVersion: FORMAT_VERSION, content };
  return v1.ModelFile.encode({ ...file, checksum: computeChecksum(content) }).finish();
}

function toReferencedMessage(model: ReferenceScorableModel): v1.ISavedModel {
  const { components } = isMetaModel(model) ? model.scores : model.projection;
  return {
    ...(isMetaModel(model) ? toMetaMessage(model) : toFactorMessage(model)),
    references: model.references?.map(toReferenceMessage),
    components: toComponentsMessage(components),
  };
}

export function decodeModel({ name, bytes }: NamedBytes): SavedModel {
  const createError = (message: string, remedy: string) =>
    createInputError({ file: name, message, remedy });
  const createCorruptError = () =>
    createError("The model is truncated or corrupt.", "Copy it again from the run that wrote it.");
  const createVersionError = (reason: string) =>
    createError(`The model ${reason}, which this release cannot read.`, "Upgrade metafactor.");
  const decodeMessage = <Message>(
    type: { decode: (bytes: Uint8Array) => Message },
    encoded: Uint8Array,
  ) => {
    try {
      return type.decode(encoded);
    } catch {
      throw createCorruptError();
    }
  };

  const signature = v1.ModelFile.encode({ format: FORMAT }).finish();
  if (!signature.every((byte, index) => index >= bytes.length || bytes[index] === byte)) {
    throw createError("This is not a metafactor model.", "Give the model.mfm that `run` wrote.");
  }
  const { formatVersion, content, checksum } = decodeMessage(v1.ModelFile, bytes);
  if (formatVersion > FORMAT_VERSION)
    throw createVersionError(`has the newer format ${formatVersion}`);
  if (!computeChecksum(content).equals(Uint8Array.from(checksum))) throw createCorruptError();

  const message = decodeMessage(v1.SavedModel, content);
  const method =
    message.methodName || (message.meta ? recommendedLearner : factorModelLearner).name;
  const calibration = message.calibration && fromCalibrationMessage(message.calibration);
  if (message.calibration && !calibration) throw createCorruptError();
  const common = { method, ...(calibration && { calibration }) };
  if (message.json) {
    const learner = findLearner(message.json.learner);
    if (!learner) throw createVersionError(`is of the learner "${message.json.learner}"`);
    const { json } = message;
    const model = decodeMessage({ decode: () => fromJsonMessage(message, json, learner) }, content);
    if (!model) throw createCorruptError();
    return { ...model, ...common };
  }
  const genes = message.genes.map(({ key }) => key);
  const components = fromComponentsMessage(message.components, genes);
  if (message.components && !components) throw createCorruptError();
  const attachReferences = (model: ReferenceScorableModel): SavedModel => {
    const { weights } = getLinearScores(model);
    const references = message.references.flatMap(
      (saved) => fromReferenceMessage(saved, weights) ?? [],
    );
    if (references.length < message.references.length) throw createCorruptError();
    return { ...model, ...common, ...(references.length > 0 && { references }) };
  };
  if (message.meta) {
    if (!isValidMetaMessage(message, message.meta)) throw createCorruptError();
    return attachReferences(fromMetaMessage(message, message.meta, components));
  }
  if (!message.factors) throw createVersionError("is of a newer kind");
  if (!isValidFactorMessage(message, message.factors)) throw createCorruptError();
  return attachReferences(fromFactorMessage(message, message.factors, components));
}

function computeChecksum(content: Uint8Array): Buffer {
  return createHash("sha256").update(content).digest();
}
