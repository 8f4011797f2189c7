import { hashText, scramble } from './hash.js';
import { words } from './words.js';

/** 128 bits, and not the usual 64, so that a page with one more sentence reliably stays within `NEAR`. */
const BITS = 128;
const BANDS = BITS / 16;
const NEAR = 14;

/** A band that very many originals share is a site's stock wording. Comparing with them all would take quadratic time. */
const MAX_BUCKET = 200;

/** Charikar's fingerprint over runs of three words: texts that are nearly alike differ in few bits. Null if no words. */
export function simhash(text: string): Buffer | null {
  const hashes = words(text).map(hashText);
  if (hashes.length === 0) return null;
  const shingles = new Set<number>();
  for (let at = 0; at < Math.max(1, hashes.length - 2); at++) {
    shingles.add(hashes.slice(at, at + 3).reduce((shingle, hash) => scramble(shingle + hash) | 0, 0));
  }

  const ones = new Uint32Array(BITS);
  for (const shingle of shingles) {
    for (let first = 0; first < BITS; first += 32) {
      const bits = scramble(shingle + Math.imul(first, 0x9e3779b9));
      for (let bit = 0; bit < 32; bit++) ones[first + bit]! += (bits >>> bit) & 1;
    }
  }
  const fingerprint = Buffer.alloc(BITS / 8);
  ones.forEach((count, bit) => {
    if (count * 2 > shingles.size) fingerprint[bit >> 3]! |= 1 << (bit & 7);
  });
  return fingerprint;
}

/** How many bits differ. */
export function distance(a: Buffer, b: Buffer): number {
  let count = 0;
  for (let at = 0; at < a.length; at += 4) {
    for (let bits = a.readInt32LE(at) ^ b.readInt32LE(at); bits !== 0; bits &= bits - 1) count++;
  }
  return count;
}

/** Finds near-duplicates without comparing all pairs: only fingerprints that agree in a 16-bit band are compared. */
export class Originals<Name> {
  readonly #buckets = new Map<number, { name: Name; fingerprint: Buffer }[]>();

  /** The original that this text nearly repeats. If there is none, the text is kept as an original itself. */
  match(name: Name, fingerprint: Buffer): Name | undefined {
    const keys = Array.from({ length: BANDS }, (_, band) => (band << 16) | fingerprint.readUInt16LE(band * 2));
    for (const key of keys) {
      const twin = this.#buckets.get(key)?.find((other) => distance(other.fingerprint, fingerprint) <= NEAR);
      if (twin) return twin.name;
    }
    const original = { name, fingerprint };
    for (const key of keys) {
      const bucket = this.#buckets.get(key);
      if (!bucket) this.#buckets.set(key, [original]);
      else if (bucket.length < MAX_BUCKET) bucket.push(original);
    }
    return undefined;
  }
}
