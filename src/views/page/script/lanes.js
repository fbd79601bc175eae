// The lanes of the timeline: one for each thread, in groups where there are many.

/**
 * @typedef {object} Lane
 * @property {string} key  As the address has it; '' for the lane of everything.
 * @property {string} name
 * @property {number[]} runners
 * @property {Lane[]} members  Of a group.
 * @property {boolean} isIdle  It is mostly idle, and the rest of it hardly counts.
 * @property {number} weight  In the first event, without the idle samples.
 */

/** With more threads than this they are grouped, and with more groups the coldest are one. */
const MOST_LANES = 8;
/** Even an idle thread takes a moment to start. */
const IDLE_SHARE = 0.02;

/** @param {Lane[]} list */
function busiestFirst(list) {
  return list.sort((a, b) => b.weight - a.weight);
}

function threadLanes() {
  const hasPrograms = data.runners.some(runner => runner.command !== data.runners[0].command);
  /** @type {Lane[]} */
  const found = data.runners.map(({command, name, thread}, id) => {
    const title = hasPrograms && name !== command ? `${command}: ${name}` : name;
    const label = thread ? `${title} (${thread})` : title;
    const key = `${thread}.${id}`;
    return {key, name: label, runners: [id], members: [], isIdle: false, weight: 0};
  });
  const idle = found.map(() => 0);
  for (let sample = 0; sample < samples.length; sample++) {
    const runner = samples.runner[sample];
    if (samples.isIdle[sample]) idle[runner] += samples.weight[sample];
    else if (!samples.series[sample]) found[runner].weight += samples.weight[sample];
  }
  found.forEach((lane, runner) => {
    lane.isIdle = idle[runner] > lane.weight && lane.weight < IDLE_SHARE * data.events[0].total;
  });
  // A thread has a lane for each program that it ran, and its number alone means the busiest.
  const taken = new Set([0]);
  for (const lane of busiestFirst(found)) {
    const {thread} = data.runners[lane.runners[0]];
    if (!taken.has(thread)) lane.key = String(thread);
    taken.add(thread);
  }
  return found;
}

/**
 * @param {string} key
 * @param {string} name
 * @param {Lane[]} members
 * @returns {Lane}
 */
function groupOf(key, name, members) {
  return {
    key, name, members,
    runners: members.flatMap(lane => lane.runners),
    isIdle: members.every(lane => lane.isIdle),
    weight: members.reduce((sum, lane) => sum + lane.weight, 0),
  };
}

/**
 * The threads of a program whose names differ only in their numbers are a group.
 * @param {Lane[]} threads
 */
function groupLanes(threads) {
  /** @type {Map<string, Lane[]>} */
  const kinds = new Map();
  for (const lane of threads) {
    const {command, name} = data.runners[lane.runners[0]];
    const kind = name === command ? name : `${command}: ${name.replace(/\d+/g, '#')}`;
    const members = kinds.get(kind) || [];
    members.push(lane);
    kinds.set(kind, members);
  }
  const groups = busiestFirst([...kinds].map(([name, members], id) =>
    (members.length > 1 ? groupOf(`g${id}`, name, members) : members[0])));
  if (groups.length <= MOST_LANES) return groups;
  const rest = groups.splice(MOST_LANES - 1)
    .flatMap(lane => (lane.members.length ? lane.members : [lane]));
  return [...groups, groupOf('rest', 'the others', busiestFirst(rest))];
}

/** A comparison has no lanes: only analysis/ can judge a change. */
const outerLanes = once(() => {
  if (data.hasBase || (data.runners.length < 2 && !data.sliceLength)) return [];
  const threads = threadLanes();
  const lanes = threads.length > MOST_LANES ? groupLanes(threads) : threads;
  if (lanes.length === 1) return lanes;
  return [{...groupOf('', 'all', lanes), members: []}, ...lanes];
});

const laneByKey = once(() => new Map(outerLanes().flatMap(lane => [lane, ...lane.members])
  .filter(lane => lane.key).map(lane => [lane.key, lane])));

/** @param {string} keys  With commas between them. */
function chosenLanes(keys = state.lane) {
  return keys.split(',').flatMap(key => laneByKey().get(key) || []);
}

/** @param {Lane} lane */
function laneName({name, members}) {
  return members.length ? `${name} \u00d7${members.length}` : name;
}

const hasIdleSamples = once(() => !data.hasBase && samples.isIdle.includes(1));
