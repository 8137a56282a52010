/** All of a simulation's chance comes from here, so its seed replays it exactly. */
export class Random {
  #state;

  constructor(seed) {
    this.#state = Math.imul(seed, 0x85ebca6b);
  }

  /** In [0, 1), by SplitMix32. */
  fraction() {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  }

  chance(probability) {
    return probability > 0 && this.fraction() < probability;
  }

  /** Both ends are included. */
  int(least, most) {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  /** From 1 to `most`, with each order of magnitude as likely as the next. */
  span(most) {
    return Math.round(most ** this.fraction());
  }

  pick(choices) {
    return choices[this.int(0, choices.length - 1)];
  }

  /** Takes `[weight, choice]` pairs. */
  weighted(choices) {
    let left = this.fraction() * choices.reduce((total, [weight]) => total + weight, 0);
    for (const [weight, choice] of choices) {
      left -= weight;
      if (left < 0) return choice;
    }
  }
}
