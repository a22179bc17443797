// Questions about the deploy-time steps of an app's main stack.
import { TestApp } from './app';
import { cyclesIn, idsOf, unguardedReferences, waitsFor } from './template';

export const [NETWORK, PROBE, COREDNS] = ['Network', 'Probe', 'CoreDns'].map((name) => `Custom::EksPreflight${name}`);
export const [CLUSTER, PROFILE, MANIFEST, CHART] = ['Cluster', 'FargateProfile', 'KubernetesResource', 'HelmChart']
  .map((name) => `Custom::AWSCDK-EKS-${name}`);
export const ENDPOINT = 'AWS::EC2::VPCEndpoint';

/** Synthesizes the app, and asserts that CloudFormation would accept its main template under every condition. */
export function deployment(build, { mayCrash = false, ...options } = {} as any) {
  const t = new TestApp(options);
  build(t);
  const { templates: { Main: template }, verdicts, findings } = t.synth();
  expect(cyclesIn(template)).toEqual([]);
  expect(unguardedReferences(template)).toEqual([]);
  if (!mayCrash) expect(verdicts).not.toContain('internal-error');
  const some = (type) => {
    expect(idsOf(template, type)).not.toEqual([]);
    return idsOf(template, type);
  };
  const properties = (type) => template.Resources[some(type)[0]].Properties;
  return {
    template,
    verdicts,
    properties,
    note: findings.find(({ rule }) => rule === 'unverified'),
    waits: (later, earlier) => some(later).every((id) => some(earlier).every((other) => waitsFor(template, id).has(other))),
    /** A property that holds JSON, with each reference replaced by its logical ID or import name. */
    json(type, name) {
      const value = properties(type)[name];
      return JSON.parse(value['Fn::Join']?.[1].map((part) => part.Ref ?? part['Fn::ImportValue'] ?? part).join('') ?? value);
    },
  };
}
