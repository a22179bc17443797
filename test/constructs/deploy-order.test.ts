import { CfnCondition, CfnParameter, CustomResource, Fn, NestedStack, Validations } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as eks from 'aws-cdk-lib/aws-eks';
import { PrivateHostedZone } from 'aws-cdk-lib/aws-route53';
import { DeployChecks } from '../../lib';
import { allBut, DATA, SIX } from '../support/app';
import { CHART, CLUSTER, COREDNS, deployment, ENDPOINT, MANIFEST, NETWORK, PROBE, PROFILE } from '../support/deployment';
import { idsOf, waitsFor } from '../support/template';

const addon = (t, cluster) => new eks.Addon(t.stack, 'Dns', { cluster, addonName: 'coredns' });

test('Network, the cluster, Probe beside the profiles, kubectl, then CoreDNS', () => {
  const { waits } = deployment((t) => t.cluster().addFargateProfile('More', { selectors: [{ namespace: 'more' }] }));
  const order = [[NETWORK, 'AWS::EC2::Route'], [CLUSTER, NETWORK], [PROBE, CLUSTER], [MANIFEST, PROBE], [COREDNS, PROBE], [COREDNS, PROFILE], [COREDNS, MANIFEST]];
  expect(order.filter(([later, earlier]) => !waits(later, earlier))).toEqual([]);
  expect([waits(PROBE, PROFILE), waits(PROFILE, PROBE)]).toEqual([false, false]);
});

test.each([true, false])('with bootstrapSelfManagedAddons %s, CoreDNS waits for the add-on only if that installs it', (bootstrapSelfManagedAddons) => {
  const { waits } = deployment((t) => addon(t, t.cluster({ bootstrapSelfManagedAddons })));
  expect(waits(COREDNS, 'AWS::EKS::Addon')).toBe(!bootstrapSelfManagedAddons);
});

test('CoreDNS waits for node groups, the add-on for the profiles, and the ALB chart for CoreDNS', () => {
  const { waits } = deployment((t) => {
    const cluster = t.cluster({ albController: { version: eks.AlbControllerVersion.V2_8_2 }, authenticationMode: eks.AuthenticationMode.API });
    cluster.addNodegroupCapacity('Nodes');
    new eks.Addon(t.stack, 'Dns', { cluster, addonName: 'coredns' });
  });
  expect([waits(COREDNS, 'AWS::EKS::Nodegroup'), waits('AWS::EKS::Addon', PROFILE), waits(CHART, COREDNS)]).toEqual([true, true, true]);
});

test('coreDnsReady can be waited for', () => {
  const { waits } = deployment((t) => {
    const cluster = t.cluster();
    cluster.addHelmChart('App', { chart: 'app' }).node.addDependency(cluster.coreDnsReady);
  });
  expect(waits(CHART, COREDNS)).toBe(true);
});

test('Network waits for endpoints outside the VPC construct, also in a nested stack', () => {
  const { template, properties } = deployment((t) => t.endpoints(t.privateCluster([]).vpc, SIX, {}, new NestedStack(t.stack, 'Endpoints')));
  expect([...waitsFor(template, idsOf(template, NETWORK)[0])].filter((id) => id.startsWith('EndpointsNestedStack'))).toHaveLength(1);
  expect(properties(NETWORK).Pending).toBeUndefined();
});

test('a cluster in a nested stack waits for the routes in its parent', () => {
  const { template } = deployment((t) => t.cluster({ vpc: t.vpc(['edge', 'work']), endpointAccess: eks.EndpointAccess.PUBLIC }, new NestedStack(t.stack, 'Eks')));
  expect([...waitsFor(template, idsOf(template, 'AWS::CloudFormation::Stack')[0])]).toEqual(expect.arrayContaining(idsOf(template, 'AWS::EC2::Route')));
});

test('a rule that names the cluster\'s group is pending for Network, and awaited by Probe', () => {
  const { waits, properties } = deployment((t) => {
    const cluster = t.privateCluster(allBut('sts'));
    t.endpoints(cluster.vpc, ['sts'], { open: false }, t.stack).sts.connections.allowDefaultPortFrom(cluster.clusterSecurityGroup);
  });
  expect([properties(NETWORK).Pending, properties(PROBE).Pending]).toEqual([['security-groups'], undefined]);
  expect([waits(NETWORK, ENDPOINT), waits(PROBE, 'AWS::EC2::SecurityGroupIngress')]).toEqual([true, true]);
});

test.each(['yes', 'no', undefined])('a resource under a condition is awaited without DependsOn, if its parameter defaults to %s', (choice) => {
  const { template, waits } = deployment((t) => {
    const parameter = new CfnParameter(t.stack, 'Wanted', { default: choice });
    const { s3 } = t.endpoints(t.cluster().vpc, ['s3'], {}, t.stack);
    s3.node.defaultChild.cfnOptions.condition = new CfnCondition(t.stack, 'IsWanted', { expression: Fn.conditionEquals(parameter, 'yes') });
  });
  expect(waits(NETWORK, ENDPOINT)).toBe(true);
  expect(Object.values<any>(template.Resources).flatMap(({ DependsOn = [] }) => DependsOn)).not.toContain(idsOf(template, ENDPOINT)[0]);
});

describe('what comes after the cluster', () => {
  const weakening = (add) => {
    const { properties } = deployment((t) => {
      const cluster = t.cluster();
      add(cluster.vpc, t).node.addDependency(cluster);
    });
    return [properties(PROBE).Pending, properties(COREDNS).Due];
  };
  const endpoint = (service) => (vpc, t) => t.endpoints(vpc, [service], { open: false, securityGroups: [new ec2.SecurityGroup(t.stack, 'Group', { vpc })] }, t.stack)[service];

  test.each([
    ['an endpoint that no caller needs', endpoint('sqs')],
    ['an endpoint that this cluster does not need', endpoint('logs')],
    ['a private zone', (vpc, t) => new PrivateHostedZone(t.stack, 'Zone', { vpc, zoneName: 'app.internal' })],
    ['a custom resource', (vpc, t) => new CustomResource(t.stack, 'Seed', { serviceToken: 'arn', properties: { Vpc: vpc.vpcId } })],
  ])('weakens no step if it is %s', (_, add) => expect(weakening(add)).toEqual([undefined, 'true']));

  test('is left unchecked if it is a needed endpoint', () => expect(weakening(endpoint('ecr.api'))).toEqual([['endpoints'], 'false']));
});

describe('CoreDNS is awaited only if it is due', () => {
  const due = (build) => deployment(build).properties(COREDNS).Due;
  const withoutProfile = { defaultProfile: { selectors: [{ namespace: 'batch' }] } };

  test('by default, and when nothing will ever run it', () => expect([due((t) => t.cluster()), due((t) => t.cluster(withoutProfile))]).toEqual(['true', 'true']));
  test('when the add-on installs it first', () => expect(due((t) => addon(t, t.cluster({ bootstrapSelfManagedAddons: false })))).toBe('true'));
  test('when the add-on that takes it over waits for it', () => expect(due((t) => {
    const cluster = t.cluster();
    addon(t, cluster).node.addDependency(cluster.coreDnsReady);
  })).toBe('true'));
  test('not when the add-on waits for the whole cluster', () => expect(due((t) => {
    const cluster = t.cluster({ bootstrapSelfManagedAddons: false });
    addon(t, cluster).node.addDependency(cluster);
  })).toBe('false'));
  test('not when nothing will run it and the app accepts that', () => expect(due((t) => {
    Validations.of(t.cluster(withoutProfile)).acknowledge({ id: 'eks-preflight::coredns-unschedulable', reason: 'We run our own DNS.' });
  })).toBe('false'));
  test('not when a condition may leave out the add-on that installs it', () => expect(due((t) => {
    t.makeOptional(addon(t, t.cluster({ bootstrapSelfManagedAddons: false })));
  })).toBe('false'));
  test('not when its nodes are in a later stack', () => expect(due((t) => {
    const cluster = t.cluster(withoutProfile);
    new eks.CfnNodegroup(t.newStack('Nodes'), 'Nodes', { clusterName: cluster.clusterName, nodeRole: 'arn', subnets: ['subnet-1'] });
  })).toBe('false'));
});

test('the steps keep their order when the checks crash', () => {
  const { waits, verdicts } = deployment((t) => {
    const cluster = t.privateCluster([]);
    t.endpoints(cluster.vpc, SIX, {}, t.stack);
    addon(t, cluster.addNodegroupCapacity('Nodes', { subnets: DATA[0] }).cluster);
    const odd = ec2.Vpc.fromVpcAttributes(t.stack, 'Odd', { vpcId: 'vpc-1', availabilityZones: ['a'] });
    Object.defineProperty(odd, 'constructor', { value: { PROPERTY_INJECTION_ID: 'aws-cdk-lib.aws-ec2.Renamed' } });
  }, { mayCrash: true });
  expect(verdicts).toEqual(['internal-error']);
  const order = [[NETWORK, ENDPOINT], [COREDNS, PROFILE], [COREDNS, 'AWS::EKS::Nodegroup'], ['AWS::EKS::Addon', PROFILE]];
  expect(order.filter(([later, earlier]) => !waits(later, earlier))).toEqual([]);
});

test.each([DeployChecks.ENFORCE, DeployChecks.OFF])('with checks %s, the migration guard has its permission before the cluster exists', (deployChecks) => {
  const { template } = deployment((t) => t.cluster({ deployChecks }));
  const before = [...waitsFor(template, idsOf(template, CLUSTER)[0])].map((id) => template.Resources[id]);
  expect(JSON.stringify(before)).toContain('cloudformation:DescribeStackResource');
});
