import { doubtAboutFailure, doubtAboutUse, Use } from '../../../lambda/responder/probe-evidence';
import { Acknowledgements } from '../../../lib/cluster/acknowledgements';
import { Caller } from '../../../lib/cluster/model';
import { Need } from '../../../lib/cluster/need';
import { API, internet, service, uncertain } from '../../../lib/cluster/services';
import { CheckProperties, CLUSTER_GROUP } from '../../../lib/formats/steps/properties';
import { ConnectionFault } from '../../../lib/kubernetes/connection';

const STS = service({ region: 'us-east-1', account: '111122223333' }, 'sts', 'sts:AssumeRole');
const CHART = internet('charts.example.com');

const use = (need: Need, caller: Partial<Caller> = {}, host = {}): Use => ({
  probe: { SubnetId: 'subnet-0a', FunctionArn: 'probe' },
  caller: { kind: 'managed-nodes', groupIds: [CLUSTER_GROUP], ...caller },
  need,
  host: { host: 'example.com', port: 443, exact: true, ...host },
});
const settings = (given: Partial<CheckProperties> = {}): any => ({ properties: given, acknowledgements: new Acknowledgements(given.Acknowledged) });

test.each<[string, Use, Partial<CheckProperties>?]>([
  ['a caller like the probe', use(STS)],
  ['a caller with no public address', use(STS, { publicIp: 'no' })],
  ['the API, while endpoints are pending', use(API), { Pending: ['endpoints'] }],
  ['a chart, while endpoints are pending', use(CHART), { Pending: ['endpoints'] }],
  ['a service, under the acknowledgements of other rules', use(STS), { Acknowledged: ['needs-internet', 'api-unreachable', 'vpc-dns', 'unverified'] }],
  ['a service, when another subnet or service is acknowledged', use(STS), { Acknowledged: ['no-egress[subnet-0b]', 'no-egress[s3]', 'vpc-dns[sts]'] }],
  ['the API, with no-egress acknowledged', use(API), { Acknowledged: ['no-egress'] }],
  ['the API, with maybe-no-egress acknowledged', use(API), { Acknowledged: ['maybe-no-egress', 'maybe-no-egress[subnet-0a]'] }],
  ['a chart, with no-egress acknowledged', use(CHART), { Acknowledged: ['no-egress'] }],
])('the probe speaks for %s', (_, given, properties = {}) => {
  expect(doubtAboutUse(given, settings(properties))).toBeUndefined();
});

test.each<[string, Use, Partial<CheckProperties>, string]>([
  ['an uncertain need', use(uncertain(STS)), {}, 'may succeed without it'],
  ['a proxied caller', use(STS, { proxied: true }), {}, 'proxy'],
  ['a caller with a further group', use(STS, { groupIds: [CLUSTER_GROUP, 'sg-1'] }), {}, 'security groups'],
  ['a caller whose groups are unknown', use(STS, { groupIds: [] }), {}, 'security groups'],
  ['a node that takes its subnet\'s default address', use(STS, { publicIp: 'subnet-default' }), {}, 'public address'],
  ['a node that may be public', use(STS, { publicIp: 'maybe' }), {}, 'public address'],
  ['a service whose endpoint may be pending', use(STS), { Pending: ['endpoints'] }, 'yet to add endpoints'],
  ['a chart whose route may be pending', use(CHART), { Pending: ['routes'] }, 'yet to add routes'],
  ['the API while rules are pending', use(API), { Pending: ['security-groups'] }, 'yet to add security-groups'],
  ['a service under no-egress', use(STS), { Acknowledged: ['no-egress'] }, 'acknowledges'],
  ['an acknowledged service', use(STS), { Acknowledged: ['no-egress[sts]'] }, 'acknowledges'],
  ['a subnet that is acknowledged by its ID', use(STS), { Acknowledged: ['maybe-no-egress[subnet-0a]'] }, 'acknowledges'],
  ['a service under maybe-no-egress', use(STS), { Acknowledged: ['maybe-no-egress'] }, 'acknowledges'],
  ['a service under traffic-blocked', use(STS), { Acknowledged: ['traffic-blocked'] }, 'acknowledges'],
  ['a chart under needs-internet', use(CHART), { Acknowledged: ['needs-internet'] }, 'acknowledges'],
  ['a chart under traffic-blocked', use(CHART), { Acknowledged: ['traffic-blocked'] }, 'acknowledges'],
  ['the API under api-unreachable', use(API), { Acknowledged: ['api-unreachable'] }, 'acknowledges'],
  ['the API under traffic-blocked', use(API), { Acknowledged: ['traffic-blocked'] }, 'acknowledges'],
])('the probe does not speak for %s', (_, given, properties, doubt) => {
  expect(doubtAboutUse(given, settings(properties))).toContain(doubt);
});

test.each<[ConnectionFault, string, object, boolean]>([
  ['timeout', 'no answer', { exact: false }, true],
  ['refused', 'ECONNREFUSED', { exact: false }, true],
  ['refused', 'EMFILE', {}, false],
  ['dns', 'ENOTFOUND', {}, true],
  ['dns', 'ENOTFOUND', { exact: false }, false],
  ['tls', 'ECONNRESET', {}, true],
  ['tls', 'ECONNRESET', { exact: false }, false],
  ['tls', 'ERR_SSL_SSLV3_ALERT_HANDSHAKE_FAILURE', {}, false],
  ['certificate', 'SELF_SIGNED_CERT_IN_CHAIN', { ca: 'the cluster\'s' }, true],
  ['certificate', 'SELF_SIGNED_CERT_IN_CHAIN', {}, false],
])('whether a %s fault (%s) on a host with %j is certain: %s', (fault, detail, host, certain) => {
  expect(doubtAboutFailure({ ...use(STS, {}, host), failure: { ok: false, fault, detail, addresses: [] } }, settings()) === undefined).toBe(certain);
});

test('acknowledging vpc-dns excuses a failed lookup, and no timeout', () => {
  const doubt = (fault: ConnectionFault) =>
    doubtAboutFailure({ ...use(STS), failure: { ok: false, fault, detail: 'no answer', addresses: [] } }, settings({ Acknowledged: ['vpc-dns'] }));
  expect([doubt('dns'), doubt('timeout')]).toEqual(['the app acknowledges it', undefined]);
});
