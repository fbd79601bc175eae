// The samples, with what analysis/ has decided of each, in flat arrays.  samples.c packs them in
// the order of the fields here.  A series is an event, or the base after the last event.

class Samples {
  /** @param {Varints} numbers */
  constructor(numbers) {
    const {count: length, costs} = data.samples;
    this.length = length;
    this.series = new Int32Array(length);
    this.weight = new Float64Array(length);
    this.count = new Float64Array(length);
    this.category = new Int32Array(length);
    this.charged = new Int32Array(length); // a row
    this.line = new Int32Array(length); // of the instruction, as lineNumbers has it
    this.runner = new Int32Array(length);
    this.isIdle = new Uint8Array(length);
    // A sample's costs in the slices of time end where those of the next start.
    this.firstCost = new Int32Array(length + 1);
    this.slice = new Int32Array(costs);
    this.sliceWeight = new Float64Array(costs);
    this.sliceCount = new Float64Array(costs);
    for (let sample = 0, cost = 0; sample < length; sample++) {
      this.series[sample] = numbers.next();
      this.weight[sample] = numbers.next();
      this.count[sample] = numbers.next();
      this.category[sample] = numbers.next();
      this.charged[sample] = numbers.next();
      this.line[sample] = lineAtPlace[numbers.next()];
      this.runner[sample] = numbers.next();
      this.isIdle[sample] = numbers.next();
      for (let left = numbers.next(); left > 0; left--, cost++) {
        this.slice[cost] = numbers.next();
        this.sliceWeight[cost] = numbers.next();
        this.sliceCount[cost] = numbers.next();
      }
      this.firstCost[sample + 1] = cost;
    }
  }
}

/** @type {Samples} */
let samples;
/** @type {Stacks} */
let wholeStacks;
/** @type {() => Stacks} */
let foldedStacks;

async function loadSamples() {
  const [own, whole, folded] = await Promise.all([data.samples, data.whole, data.folded]
    .map(async ({packed}) => new Varints(await unpack(packed))));
  samples = new Samples(own);
  wholeStacks = new Stacks(data.whole, whole);
  foldedStacks = once(() => new Stacks(data.folded, folded));
}
