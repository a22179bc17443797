import { enforce } from '../../../lambda/responder/enforcement';
import { Acknowledgements } from '../../../lib/cluster/acknowledgements';
import { Finding } from '../../../lib/findings/finding';

const FAULTS: Finding[] = [{ key: 'one', headline: 'First.', rule: 'no-egress' }, { key: 'one', headline: 'Second.', rule: 'vpc-dns' }];
const found = (findings: Finding[], caveats: string[] = []) => ({ findings, caveats, summary: 'Sound.' });
const log = jest.fn();
const check = (Mode: 'ENFORCE' | 'REPORT', subnets: object[] = []): any => ({ properties: { Mode }, acknowledgements: new Acknowledgements(), view: { subnets }, log });

test('with no fault, a check succeeds with its summary', () => {
  expect(enforce(found([]), check('ENFORCE'))).toEqual({ ok: true, summary: 'Sound.' });
});

test('faults fail a check, which says how to get past each', () => {
  expect(enforce(found(FAULTS), check('ENFORCE'))).toEqual({
    ok: false,
    reason: 'First.\n\nSecond.',
    advice: expect.stringMatching(/DeployChecks\.REPORT.*id: 'eks-preflight::no-egress'.* likewise for 'eks-preflight::vpc-dns'\.$/),
  });
});

test.each([
  ['a subnet by its ID', false, 'acknowledge eks-preflight::no-egress[subnet-0a] for one subnet, or eks-preflight::no-egress[sts] for one service'],
  ['no subnet that the rollback may delete', true, 'acknowledge eks-preflight::no-egress[sts] for one service'],
])('a failure offers narrow IDs, and names %s', (_, isMadeByApp, offer) => {
  const fault = { ...FAULTS[0], subnets: [{ id: 'subnet-0a', name: 'subnet-0a (tag)' }], services: ['sts'] };
  expect(enforce(found([fault]), check('ENFORCE', [{ id: 'subnet-0a', isMadeByApp }]))).toMatchObject({ advice: expect.stringContaining(offer) });
});

test('an acknowledged fault is logged, and the others still fail', () => {
  expect(enforce(found([{ ...FAULTS[0], isAcknowledged: true }, FAULTS[1]]), check('ENFORCE'))).toMatchObject({ ok: false, reason: 'Second.' });
  expect(log.mock.calls).toEqual([['Not enforced, because the app acknowledges it:\nFirst.']]);
});

test('REPORT logs every fault and succeeds', () => {
  expect(enforce(found(FAULTS), check('REPORT'))).toEqual({
    ok: true, isWarning: true, summary: 'Sound. The log has 2 warnings. The first: Not enforced, because deployChecks is REPORT:\nFirst.',
  });
  expect(log).toHaveBeenCalledTimes(2);
});

test('something that was not checked makes a warning of a success', () => {
  expect(enforce(found([], ['Not checked: routes.']), check('ENFORCE'))).toEqual({ ok: true, isWarning: true, summary: 'Sound. Not checked: routes.' });
});
