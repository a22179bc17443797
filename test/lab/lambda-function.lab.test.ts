import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describeWith } from './availability';
import { runFunction } from './lambda-function';
import { nodeLab } from './node';
import { TestApp } from '../support/app';
import { ofType } from '../support/template';

async function run(body, options = {}) {
  const code = mkdtempSync(join(tmpdir(), 'lab-function-'));
  writeFileSync(join(code, 'index.js'), `exports.handler = async () => ${body};`);
  let log = '';
  const { payload } = await runFunction({ code, ...options }, {}, (text) => log += text, new AbortController().signal);
  rmSync(code, { recursive: true });
  return { payload, log };
}

test('a log that is larger than a pipe holds arrives whole', async () => {
  expect((await run('console.log("x".repeat(2_000_000))')).log.length).toBe(2_000_001);
});

test('with short pauses, three pauses of which two overlap count as two minutes, and a time limit counts as what it took', async () => {
  const { payload } = await run(`{
    const sleep = require('node:timers/promises').setTimeout;
    await Promise.all([sleep(600_000), sleep(0)]);
    await sleep(600_000);
    await sleep(1, undefined, { signal: new AbortController().signal });
    return Math.round((Date.now() - new Date().getTime()) / 60_000);
  }`, { hasShortPauses: true });
  expect(payload).toBe(2);
});

describeWith([nodeLab], 'a handler', () => {
  test('sees Node.js 24, which is the runtime of our functions', async () => {
    const t = new TestApp();
    t.cluster();
    const ours = ofType(t.synth().templates.Main, 'AWS::Lambda::Function').filter(({ Properties }) => /preflight/i.test(Properties.Description));
    expect(new Set(ours.map(({ Properties }) => Properties.Runtime))).toEqual(new Set(['nodejs24.x']));
    expect((await run('process.version')).payload).toMatch(/^v24\./);
  });
});
