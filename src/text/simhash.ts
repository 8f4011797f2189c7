import { hashText, scramble } from './hash.js';
import { words } from './words.js';

/** 128 bits, and not the usual 64, so that a page with one more sentence reliably stays within `NEAR`. */
const BITS = 128;
const BANDS = BITS / 16;
const NEAR = 14;

/** A band that very many originals share is a site's stock wording. Comparing with them all would take quadratic time. */
const MAX_BUCKET = 200;

/** How many shingles have each bit set. Bytes are counted first and their bits after, which takes an eighth of the steps. */
function countOnes(shingles: Set<number>): Uint32Array {
  const bytes = new Uint32Array((BITS / 8) * 256);
  for (const shingle of shingles) {
    for (let first = 0; first < BITS; first += 32) {
      const bits = scramble(shingle + Math.imul(first, 0x9e3779b9));
      for (let shift = 0; shift < 32; shift += 8) bytes[(first + shift) * 32 + ((bits >>> shift) & 255)]!++;
    }
  }
  const ones = new Uint32Array(BITS);
  for (let at = 0; at < bytes.length; at++) {
    const count = bytes[at]!;
    for (let rest = count > 0 ? at & 255 : 0; rest !== 0; rest &= rest - 1)
      ones[(at >> 8) * 8 + 31 - Math.clz32(rest & -rest)]! += count;
  }
  return ones;
}

/** Charikar's fingerprint over runs of three words: texts that are nearly alike differ in few bits. Null if no words. */
export function simhash(text: string): Buffer | null {
  const hashes = words(text).map(hashText);
  if (hashes.length === 0) return null;
  const shingles = new Set<number>();
  for (let at = 0; at < Math.max(1, hashes.length - 2); at++) {
    let shingle = 0;
    for (let word = at; word < at + 3 && word < hashes.length; word++) shingle = scramble(shingle + hashes[word]!) | 0;
    shingles.add(shingle);
  }

  const ones = countOnes(shingles);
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
