import { statSync } from 'node:fs';
import type { Reply } from '../model/http.js';
import type { FileRef } from '../model/sources.js';

/** Whether a file that was saved earlier is still there, whole, and if a `folder` is given, in that folder. */
export function isOnDisk({ path, size }: FileRef, folder?: string): boolean {
  const isInFolder = folder === undefined || path.startsWith(`${folder}/`);
  return isInFolder && statSync(path, { throwIfNoEntry: false })?.size === size;
}

/** A saved file, as if it had just been downloaded. */
export function replyOf({ path, size, type, validators }: FileRef): Reply {
  const headers = { 'content-type': type, etag: validators?.etag, 'last-modified': validators?.lastModified };
  return { url: path, status: 200, headers, body: Buffer.alloc(0), spooled: { path, size } };
}
