import { enforce, Fault } from '../../../lambda/responder/enforcement';

const FAULTS: Fault[] = [{ message: 'First.', rules: ['no-egress', 'traffic-blocked'] }, { message: 'Second.', rules: ['vpc-dns'] }];
const found = (faults: Fault[], caveats: string[] = []) => ({ faults, caveats, summary: 'Sound.' });
const log = jest.fn();

test('with no fault, a check succeeds with its summary', () => {
  expect(enforce({ Mode: 'ENFORCE' }, found([]), log)).toEqual({ ok: true, summary: 'Sound.' });
});

test('faults fail a check, which says how to get past each', () => {
  expect(enforce({ Mode: 'ENFORCE' }, found(FAULTS), log)).toEqual({
    ok: false,
    reason: 'First.\n\nSecond.',
    advice: expect.stringMatching(/DeployChecks\.REPORT.*id: 'eks-preflight::no-egress'.* likewise for 'eks-preflight::vpc-dns'/),
  });
});

test('an acknowledged fault is logged, and the others still fail', () => {
  expect(enforce({ Mode: 'ENFORCE', Acknowledged: ['traffic-blocked'] }, found(FAULTS), log)).toMatchObject({ ok: false, reason: 'Second.' });
  expect(log.mock.calls).toEqual([['Not enforced, because the app acknowledges it:\nFirst.']]);
});

test('REPORT logs every fault and succeeds', () => {
  expect(enforce({ Mode: 'REPORT' }, found(FAULTS), log)).toEqual({
    ok: true, isWarning: true, summary: 'Sound. The log has 2 warnings. The first: Not enforced, because deployChecks is REPORT:\nFirst.',
  });
  expect(log).toHaveBeenCalledTimes(2);
});

test('something that was not checked makes a warning of a success', () => {
  expect(enforce({ Mode: 'ENFORCE' }, found([], ['Not checked: routes.']), log)).toEqual({ ok: true, isWarning: true, summary: 'Sound. Not checked: routes.' });
});
