// The images in the values of a chart, in a VPC with no way out.
import { CfnParameter } from 'aws-cdk-lib';
import { SIX, TestApp } from '../support/app';
import { MIRROR } from '../support/stock';

const OWN = `${MIRROR}/shop`;
const chart = (cluster, values, props = {}) => cluster.addHelmChart('Shop', { chart: 'shop', repository: `oci://${OWN}`, wait: true, values, ...props });

function outcomeOf(values, props?, build = (t) => t.privateCluster(SIX)) {
  const t = new TestApp();
  chart(build(t), typeof values === 'function' ? values(t) : values, props);
  const { findings } = t.synth();
  return findings.flatMap(({ rule, message }) => (rule === 'unverified' ? 'note' : message.match(/(?<=^ {2})\S+/gm))).join();
}

test.each<[unknown, string]>([
  [{ image: { repository: OWN }, webhook: { image: { repository: 'quay.io/shop/hook' } } }, 'quay.io'],
  [{ image: OWN, initImage: `ghcr.io/shop/init@sha256:${'0'.repeat(64)}` }, 'ghcr.io'],
  [{ images: { app: `${OWN}:1`, proxy: 'registry.k8s.io/pause:3', pullPolicy: 'Always' } }, 'registry.k8s.io'],
  [{ sidecars: [{ name: 'log', image: 'public.ecr.aws/fluent/bit:3' }] }, 'public.ecr.aws,note'],
  [{ image: { registry: 'docker.io', repository: 'shop/web' } }, 'docker.io'],
  [{ global: { imageRegistry: 'quay.io' }, image: { repository: 'shop/web' } }, 'quay.io'],
  [{ image: { registry: MIRROR, repository: 'quay.io/shop/web' }, help: 'docs.example.com/shop' }, ''],
  [{ global: { imageRegistry: MIRROR }, image: { registry: 'docker.io', repository: 'shop/web' } }, ''],
  [{ image: OWN, metrics: { enabled: false, image: 'quay.io/shop/metrics' }, tests: { image: 'docker.io/busybox' } }, ''],
  [{ image: { repository: OWN, tag: '1.2', pullPolicy: 'Always' }, imagePullSecrets: [{ name: 'a.b/c' }] }, ''],
  [{ image: OWN, logoImage: 'https://cdn.example.com/logo.png', theme: { image: './bg' } }, ''],
  [{ image: OWN, cache: { replicas: 0, image: 'quay.io/shop/cache' } }, ''],
  [{ image: OWN, metrics: { enabled: 'true', image: 'quay.io/shop/metrics' } }, 'quay.io'],
  [{ image: { engine: { repository: 'ghcr.io/shop/engine' } } }, 'ghcr.io'],
  [{ global: { imageRegistry: MIRROR }, sidecars: [{ image: 'quay.io/shop/log' }] }, 'quay.io'],
  [{ global: { systemDefaultRegistry: MIRROR }, image: { repository: 'quay.io/shop/web' } }, 'note'],
  [{ initImage: OWN }, 'note'],
  [{ image: { tag: '1' }, hook: { image: OWN } }, 'note'],
  [undefined, 'note'],
  [{ image: { tag: '1.2' } }, 'note'],
  [{ image: OWN, cache: { image: 'redis:7' } }, 'note'],
  [(t) => ({ image: new CfnParameter(t.stack, 'Image').valueAsString }), 'note'],
])('the values %j give "%s"', (values, outcome) => expect(outcomeOf(values)).toBe(outcome));

test('cert-manager has more images than its first', () => {
  const values = { image: { repository: OWN }, webhook: { securePort: 10260 } };
  expect(outcomeOf(values, { chart: 'cert-manager' })).toBe('note');
});

test('a chart that the deployment does not wait for is not judged, and nor is one behind NAT', () => {
  expect([outcomeOf({ image: 'quay.io/shop/web' }, { wait: false }), outcomeOf(undefined, {}, (t) => t.cluster())]).toEqual(['', '']);
});

test('an image does not fail a deployment, and gives the checks at deploy nothing but its host', () => {
  const t = new TestApp();
  chart(t.privateCluster(SIX), { image: 'me:hunter2@quay.io/shop/web' });
  const { findings: [{ message }], templates: { Main } } = t.synth();
  expect(message).not.toMatch(/may stop|hunter2/);
  expect(Object.values<any>(Main.Resources).filter((one) => JSON.stringify(one).includes('hunter2')).map(({ Type }) => Type)).toEqual(['Custom::AWSCDK-EKS-HelmChart']);
});

test('the fix names each setting', () => {
  const t = new TestApp();
  chart(t.privateCluster(SIX), { image: { repository: 'quay.io/a' }, hook: { image: { registry: 'ghcr.io' } } });
  expect(t.synth().findings[0].message).toContain('set image.repository and hook.image.registry of chart "shop" to the copies');
});
