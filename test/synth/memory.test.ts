// CDK keeps its tokens, and so the construct tree, until the process ends. What we read from that tree must not stay with it.
import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { DATA, TestApp } from '../support/app';

const mockReadings: WeakRef<object>[] = [];

// A spy of Jest's would itself keep what the function returns.
jest.mock('../../lib/synth/survey', () => {
  const survey = jest.requireActual('../../lib/synth/survey');
  function read(...args) {
    const reading = survey.read(...args);
    mockReadings.push(new WeakRef(reading.app));
    return reading;
  }
  return { ...survey, read };
});

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

test.each([[false, 1], [true, 2]])('no reading of the app outlives the synthesis, with a repair %s', async (isRepaired, readings) => {
  mockReadings.length = 0;
  const t = new TestApp();
  const cluster = t.cluster({ vpc: t.vpc(['data']), vpcSubnets: DATA });
  if (isRepaired) cluster.addVpcEndpoints();
  t.app.synth();
  // A WeakRef keeps its target until the current task ends.
  await setImmediate();
  collectGarbage();
  expect(mockReadings.map((reading) => reading.deref() !== undefined)).toEqual(Array(readings).fill(false));
});
