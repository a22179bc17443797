// Makes a handler's pauses between attempts short in truth and long on its clock, so that a wait of two minutes ends after two of them.
// The attempts keep their real time limits. If the whole clock ran faster, a busy machine would make a sound connection time out.
const timers = require('node:timers/promises');

const PAUSE_TAKES_MS = 500;
const PAUSE_COUNTS_MS = 60_000;

const { now } = Date;
const { setTimeout: sleep } = timers;
let skippedMs = 0;

Date.now = () => now() + skippedMs;

timers.setTimeout = async (ms, value, options) => {
  // A sleep that can be called off is a time limit, and not a pause.
  if (options?.signal) return sleep(ms, value, options);
  // The pauses of several subnets overlap, and so they must not add up.
  const skippedAfterMs = skippedMs + PAUSE_COUNTS_MS;
  await sleep(Math.min(ms, PAUSE_TAKES_MS));
  skippedMs = Math.max(skippedMs, skippedAfterMs);
  return value;
};
