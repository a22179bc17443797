// Makes a command's limits of ten seconds and more pass ten times as fast. Its pauses between attempts keep their length.
const { setTimeout: wait } = globalThis;

globalThis.setTimeout = (callback, ms, ...rest) => wait(callback, ms >= 10_000 ? ms / 10 : ms, ...rest);
