import { TransientError } from "@metafactor/api";
import {
  type BlobStore,
  withWriteVerification,
  checkHash,
  isMissingBlobError,
} from "@metafactor/blobs";
import { MetafactorError } from "@metafactor/errors";
import { deleteUnreferencedBlobs, type StorageBackends } from "./garbage-collection";

interface GatewayBlobOptions extends StorageBackends {
  maxUploadBytes?: number;
  /** Receives the hash of each upload that belongs to no task. */
  uploadedHashes?: Set<string>;
}

/**
 * The blob store exposed to clients and workers. It prevents recreating the blobs of a deleted run.
 */
export function createGatewayBlobStore(options: GatewayBlobOptions): BlobStore {
  const { store, blobs, maxUploadBytes, uploadedHashes } = options;
  const checkedBlobs = withWriteVerification(blobs, maxUploadBytes);

  return {
    ...checkedBlobs,

    async write(hash, chunks, taskId) {
      checkHash(hash);
      if (!taskId) {
        uploadedHashes?.add(hash);
        return checkedBlobs.write(hash, chunks);
      }
      // The second call detects a deletion during the upload, which found no blob to remove.
      if (await store.recordTaskBlob(taskId, hash)) {
        await checkedBlobs.write(hash, chunks);
        if (await store.recordTaskBlob(taskId, hash)) return;
        await deleteUnreferencedBlobs(options, [hash]);
      }
      // Not a task failure, since a later run may create the task again. The worker retries until
      // its next heartbeat stops the task.
      throw new TransientError("The task of this upload was deleted.");
    },

    async *read(hash) {
      try {
        yield* checkedBlobs.read(hash);
      } catch (error) {
        // A client responds to a lost blob by uploading its files again, so this error must differ.
        if (!isMissingBlobError(error) || (await store.isBlobReferenced(hash))) throw error;
        const message = `No run has the stored value ${hash}.`;
        const remedy = "Its run may have been deleted: `metafactor status` lists the runs.";
        throw new MetafactorError("not-found", [{ message, remedy }]);
      }
    },
  };
}
