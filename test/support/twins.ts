import { TestApp, TestAppOptions } from './app';

/** Builds the app with the fault if `broken`, and otherwise the same app without it. */
type Build = (t: TestApp, broken: boolean) => unknown;

function verdictsOf(build: (t: TestApp) => unknown, options?: TestAppOptions) {
  const t = new TestApp(options);
  build(t);
  const { verdicts, reports, findings } = t.synth();
  expect(reports).not.toEqual([]);
  const headlines = findings.filter(({ level }) => level === 'warning').map(({ message }) => message.split('\n')[0]);
  expect(headlines.filter((line) => line.length > 100)).toEqual([]);
  return verdicts;
}

/**
 * A fault gives exactly these verdicts, and its twin gives none. The `unverified` note counts as a verdict, so that a twin cannot pass by
 * being unknown. Where the twin really has something that synth cannot see, say so with `twinIsUnverified`.
 */
export function twins(fault: string, expected: string[], build: Build, options: TestAppOptions & { twinIsUnverified?: boolean } = {}) {
  test(fault, () => expect(verdictsOf((t) => build(t, true), options)).toEqual(expected));
  const [outcome, verdicts] = options.twinIsUnverified ? ['has only a note', ['unverified']] : ['is silent', []];
  test(`${fault}: its twin ${outcome}`, () => expect(verdictsOf((t) => build(t, false), options)).toEqual(verdicts));
}

/** What synth cannot see gives a note, and no warning. */
export function unknown(name: string, build: (t: TestApp) => unknown, options?: TestAppOptions) {
  test(`${name} is unknown`, () => expect(verdictsOf(build, options)).toEqual(['unverified']));
}

/** Every path is followed to its end, and is open. */
export function sound(name: string, build: (t: TestApp) => unknown, options?: TestAppOptions) {
  test(`${name} is sound`, () => expect(verdictsOf(build, options)).toEqual([]));
}

/** The app has no warning, and its note matches the pattern. */
export function noted(name: string, pattern: RegExp, build: (t: TestApp) => unknown, options?: TestAppOptions) {
  test(`${name} is named as not checked`, () => {
    const t = new TestApp(options);
    build(t);
    const { findings, reports } = t.synth();
    expect(findings).toMatchObject([{ rule: 'unverified', message: expect.stringMatching(pattern) }]);
    expect(reports[0].notChecked).toContainEqual(expect.stringMatching(pattern));
  });
}
