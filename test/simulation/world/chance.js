/** Random choices that the same seed repeats. */
export class Chance {
  #state;

  constructor(seed) {
    this.#state = seed;
  }

  /** From 0 up to 1: a counter, scrambled. */
  next() {
    this.#state = (this.#state + 0x9e37_79b9) | 0;
    const once = Math.imul(this.#state ^ (this.#state >>> 16), 0x85eb_ca6b);
    const twice = Math.imul(once ^ (once >>> 13), 0xc2b2_ae35);
    return ((twice ^ (twice >>> 16)) >>> 0) / 2 ** 32;
  }

  happens(probability = 0) {
    return probability > 0 && this.next() < probability;
  }

  /** A whole number, both ends included. */
  between(least, most) {
    return least + Math.floor(this.next() * (most - least + 1));
  }

  pick(choices) {
    return choices[this.between(0, choices.length - 1)];
  }
}
