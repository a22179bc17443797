// A cluster or a profile under a condition. `deployment()` asserts that nothing refers to what the condition may leave out.
import { CfnResource } from 'aws-cdk-lib';
import * as eks from 'aws-cdk-lib/aws-eks';
import * as eksV2 from 'aws-cdk-lib/aws-eks-v2';
import { ClusterPreflight } from '../../lib';
import { DATA } from '../support/app';
import { COREDNS, deployment, ENDPOINT, NETWORK, PROBE, PROFILE } from '../support/deployment';
import { idsOf } from '../support/template';

const conditionsOfOurs = ({ Resources, Outputs }) =>
  new Set(Object.entries<any>({ ...Resources, ...Outputs }).filter(([id]) => id.includes('EksPreflight')).map(([, { Condition }]) => Condition));

describe.each(['yes', 'no'])('under a condition whose parameter defaults to %s', (byDefault) => {
  test('a cluster has its steps wired, and all that we add shares its condition', () => {
    const { template, properties, waits } = deployment((t) => {
      t.condition(byDefault);
      t.cluster({ vpc: t.vpc(['edge', 'work']) });
      t.makeOptional(t.stack);
    });
    expect(conditionsOfOurs(template)).toEqual(new Set(['IsWanted']));
    expect([properties(PROBE).Probes.length, waits(COREDNS, PROFILE), properties(NETWORK).Cluster]).toEqual([2, true, expect.anything()]);
  });

  test('a ClusterPreflight takes a condition that an override gave its cluster', () => {
    const { template } = deployment((t) => {
      t.condition(byDefault);
      const cluster = new eksV2.Cluster(t.stack, 'Cluster', { version: eksV2.KubernetesVersion.V1_35, vpc: t.vpc(['edge', 'work']) });
      cluster.node.findAll().filter(CfnResource.isCfnResource).forEach((resource) => resource.addOverride('Condition', 'IsWanted'));
      new ClusterPreflight(t.stack, 'Preflight', { cluster });
    });
    expect(conditionsOfOurs(template)).toEqual(new Set(['IsWanted']));
  });

  test('CoreDNS waits for the only profile that selects it, and is not told that there is none', () => {
    const { properties, waits } = deployment((t) => {
      t.condition(byDefault);
      const { clusterName } = t.cluster({ defaultProfile: { selectors: [{ namespace: 'batch' }] } });
      t.makeOptional(new eks.CfnFargateProfile(t.stack, 'Dns', { clusterName, podExecutionRoleArn: 'arn', selectors: [{ namespace: 'kube-system' }] }));
    });
    expect([waits(COREDNS, 'AWS::EKS::FargateProfile'), properties(COREDNS).SelectedByProfile]).toEqual([true, 'maybe']);
  });
});

test('the endpoints of a repair share the condition of their cluster', () => {
  const { template } = deployment((t) => {
    t.condition('yes');
    t.cluster({ vpc: t.vpc(['data']), vpcSubnets: DATA }).addVpcEndpoints();
    t.makeOptional(t.stack);
  });
  expect([idsOf(template, ENDPOINT).length, conditionsOfOurs(template)]).toEqual([6, new Set(['IsWanted'])]);
});
