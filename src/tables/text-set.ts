const FIRST_SLOTS = 64;

/** FNV-1a. */
function hashOf(bytes: Buffer, start: number, end: number): number {
  let hash = 0x81_1c_9d_c5;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ bytes[at]!, 0x01_00_01_93);
  return hash ^ (hash >>> 15);
}

/**
 * Distinct texts in the order that they came. It takes their bytes and about 16 more for each, outside the heap, where a
 * `Set` takes over 100, and holds no more than 16 million.
 */
export class TextSet {
  size = 0;
  #bytes = Buffer.alloc(FIRST_SLOTS);
  /** Where each text begins, and after them where the last one ends. */
  #starts = new Uint32Array(FIRST_SLOTS / 2 + 1);
  /** A hash table of the texts' numbers, from 1. It is never more than half full. */
  #slots = new Uint32Array(FIRST_SLOTS);

  at(index: number): string {
    return this.#bytes.toString('utf8', this.#starts[index], this.#starts[index + 1]);
  }

  has(text: string): boolean {
    return this.#slots[this.#slotOf(this.#starts[this.size]!, this.#writeAtEnd(text))] !== 0;
  }

  add(text: string): void {
    const end = this.#writeAtEnd(text);
    const slot = this.#slotOf(this.#starts[this.size]!, end);
    if (this.#slots[slot] !== 0) return;
    this.#slots[slot] = ++this.size;
    this.#starts[this.size] = end;
    if (this.size === this.#slots.length / 2) this.#grow();
  }

  /** Puts a text after the others without counting it, and gives where it ends. */
  #writeAtEnd(text: string): number {
    const start = this.#starts[this.size]!;
    const end = start + Buffer.byteLength(text);
    if (end > this.#bytes.length) {
      const larger = Buffer.allocUnsafeSlow(2 * end);
      this.#bytes.copy(larger, 0, 0, start);
      this.#bytes = larger;
    }
    this.#bytes.write(text, start);
    return end;
  }

  /** The slot that holds the text with these bytes, or else the free one where it belongs. */
  #slotOf(start: number, end: number): number {
    const bytes = this.#bytes;
    const mask = this.#slots.length - 1;
    for (let slot = hashOf(bytes, start, end) & mask; ; slot = (slot + 1) & mask) {
      const number = this.#slots[slot]!;
      if (number === 0 || bytes.compare(bytes, start, end, this.#starts[number - 1], this.#starts[number]) === 0)
        return slot;
    }
  }

  #grow(): void {
    const starts = new Uint32Array(this.#slots.length + 1);
    starts.set(this.#starts);
    this.#starts = starts;
    this.#slots = new Uint32Array(2 * this.#slots.length);
    for (let at = 0; at < this.size; at++) this.#slots[this.#slotOf(starts[at]!, starts[at + 1]!)] = at + 1;
  }
}
