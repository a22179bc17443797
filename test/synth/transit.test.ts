// The spoke's side of a transit gateway, as the app defines it or a snapshot shows it.
import { CfnParameter, CustomResource } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { PrivateHostedZone } from 'aws-cdk-lib/aws-route53';
import { ClusterPreflight } from '../../lib';
import { NETWORK_TYPE } from '../../lib/formats/steps/properties';
import { allBut, ANYWHERE, SIX, TestApp, TestAppOptions } from '../support/app';
import { lookedUp, named, snapshotContext, snapshotWith } from '../support/snapshot';
import { GATEWAY_ID, guard, spoke } from '../support/spoke';
import { autoModeCluster } from '../support/stock';
import { twins, unknown } from '../support/twins';

const SERVICE_TOKEN = 'arn:aws:lambda:eu-west-1:111122223333:function:zones';
const BEHIND_THE_GATEWAY = { twinIsUnverified: true };
const verdictsOf = (rule: string, services = SIX) => [[rule, ...services].join(' ')];
const IN_ONE_ZONE = [...verdictsOf('no-egress'), 'unverified'];

function synthesized(build: (t: TestApp) => unknown, options?: TestAppOptions) {
  const t = new TestApp(options);
  build(t);
  return t.synth();
}

describe('an attachment that lacks a zone', () => {
  const inZones = (props = {}) => (t, broken) => t.cluster(spoke(t, { zones: broken ? 1 : 2, ...props }).props);
  twins('of the newer type', IN_ONE_ZONE, inZones(), BEHIND_THE_GATEWAY);
  twins('of the older type', IN_ONE_ZONE, inZones({ type: 'CfnTransitGatewayAttachment' }), BEHIND_THE_GATEWAY);
  twins('in a stack with no region', IN_ONE_ZONE, inZones(), { ...BEHIND_THE_GATEWAY, region: null });

  twins('after RemoveSubnetIds', IN_ONE_ZONE, (t, broken) => {
    const { props, vpc, attachment } = spoke(t, { zones: broken ? 2 : 1 });
    attachment[broken ? 'removeSubnetIds' : 'addSubnetIds'] = [vpc.selectSubnets({ subnetGroupName: 'transit' }).subnetIds[1]];
    t.cluster(props);
  }, BEHIND_THE_GATEWAY);

  test('leaves no room for central endpoints in that zone', () => {
    const { findings } = synthesized((t) => t.cluster(spoke(t, { zones: 1, route: '10.0.0.0/8' }).props));
    expect(findings).toMatchObject([
      { rule: 'maybe-no-egress', subnets: ['Main/Vpc/dataSubnet1'] },
      { rule: 'no-egress', subnets: ['Main/Vpc/dataSubnet2'], message: expect.stringMatching(/nor a path to any central one, because attachment .* in zone eu-west-1b/) },
    ]);
  });

  test('is named where a private zone takes the name, and is then not enforced', () => {
    const { findings: [warning] } = synthesized((t) => {
      const { vpc } = t.cluster(spoke(t, { zones: 1 }).props);
      t.endpoints(vpc, allBut('sts'));
      new PrivateHostedZone(t.stack, 'Zone', { vpc, zoneName: 'sts.eu-west-1.amazonaws.com' });
    });
    expect(warning).toMatchObject({ rule: 'maybe-no-egress', services: ['sts'], message: expect.stringContaining('Fix: add Vpc/transitSubnet2 to the SubnetIds') });
  });

  test('changes nothing that the repair adds', () => {
    const endpointsWith = (zones: number) => Object.entries<any>(synthesized((t) => {
      const { props } = spoke(t, { zones });
      new ClusterPreflight(t.stack, 'Preflight', { cluster: autoModeCluster(t, props) }).addVpcEndpoints();
    }).templates.Main.Resources).filter(([, { Type }]) => Type === 'AWS::EC2::VPCEndpoint');
    expect(endpointsWith(1)).toEqual(endpointsWith(2));
  });

  const withDoubt = (doubt: (t, attachment) => unknown) => (t) => {
    const { props, attachment } = spoke(t, { zones: 1 });
    doubt(t, attachment);
    t.cluster(props);
  };
  unknown('with subnets from a parameter', withDoubt((t, attachment) => {
    attachment.subnetIds = new CfnParameter(t.stack, 'Subnets', { type: 'CommaDelimitedList' }).valueAsList;
  }));
  unknown('to a gateway that may be another', withDoubt((t, attachment) => {
    attachment.transitGatewayId = new CfnParameter(t.stack, 'Gateway').valueAsString;
  }));
  unknown('that a custom resource is given', withDoubt((t, { attrId }) =>
    new CustomResource(t.stack, 'Zones', { serviceToken: SERVICE_TOKEN, properties: { attrId } })));

  const networkStepOf = ({ templates }) => Object.values<any>(templates.Main.Resources).find(({ Type }) => Type === NETWORK_TYPE);

  test('is not enforced before a custom resource that is given it has run', () => {
    const step = networkStepOf(synthesized(withDoubt((t, { attrId }) => new CustomResource(t.stack, 'Zones', { serviceToken: SERVICE_TOKEN, properties: { attrId } }))));
    expect(step.DependsOn).toContain('Zones');
  });

  test('holds up no step if no route leads to it', () => {
    expect(networkStepOf(synthesized((t) => t.cluster(spoke(t, { route: null }).props))).DependsOn).not.toContain('Attachment');
  });
});

describe('the gateway is not offered as the way to the internet', () => {
  const messagesOf = (build) => synthesized(build).findings.map(({ message }) => message).join('\n');

  test('if it links the VPC to other networks', () => {
    const withChart = (cluster) => cluster.addHelmChart('Shop', { chart: 'shop', repository: 'https://aws.github.io/eks-charts' });
    expect(messagesOf((t) => withChart(t.cluster(spoke(t, { route: '192.168.0.0/16' }).props)))).toContain('route 0.0.0.0/0 to a new NAT gateway');
  });

  test('if its attachment waits for the cluster', () => {
    expect(messagesOf((t) => {
      const { props, attachment } = spoke(t, { route: null });
      attachment.node.addDependency(t.cluster(props));
    })).toContain('route 0.0.0.0/0 to a new NAT gateway');
  });
});

test('a new route to the gateway comes with the rules that the callers\' own ACL lacks', () => {
  const { findings: [{ message }] } = synthesized((t) => guard(t, t.cluster(spoke(t, { route: null }).props).vpc, 'data', 'in all', 'out all 10.0.0.0/16'));
  expect(message).toMatch(/Fix: allow outbound TCP 443 to 0.0.0.0\/0 with addEntry\(\) on dataAcl; and .* route 0.0.0.0\/0 to tgw-0123/);
});

describe('the ACL of the attachment', () => {
  const behind = (rules: (broken: boolean) => string[], attachIn = 'transit', route = ANYWHERE) => (t, broken) =>
    guard(t, t.cluster(spoke(t, { attachIn, route }).props).vpc, attachIn, ...rules(broken));

  twins('looks at the source on the way in', verdictsOf('traffic-blocked'),
    behind((broken) => [`in tcp 443 ${broken ? '10.9.0.0/16' : '10.0.0.0/16'}`, 'out all']), BEHIND_THE_GATEWAY);
  twins('looks at the destination of the replies', verdictsOf('traffic-blocked'),
    behind((broken) => ['in all', `out tcp ${broken ? 443 : '1024-65535'} 10.0.0.0/16`]), BEHIND_THE_GATEWAY);
  unknown('passes no replies to callers in its own subnet, and so', (t) => {
    behind(() => ['in all 10.0.0.0/16', 'out all'], 'data')(t, false);
    (t.stack.node.findChild('Cluster') as any).addHelmChart('Shop', { chart: 'shop', repository: 'oci://quay.io/shop' });
  });
});

describe('central endpoints', () => {
  const CENTRAL = ['ecr.api', 'sts'];
  const central = (t, options) => {
    const { vpc, props } = spoke(t, options);
    t.endpoints(vpc, allBut(...CENTRAL));
    return t.cluster({ ...props, centralEndpoints: CENTRAL });
  };
  twins('to which no route leads', verdictsOf('no-egress', CENTRAL), (t, broken) => central(t, { route: broken ? null : '10.0.0.0/8' }), BEHIND_THE_GATEWAY);
  twins('behind an attachment that lacks a zone', [...verdictsOf('no-egress', CENTRAL), 'unverified'],
    (t, broken) => central(t, { zones: broken ? 1 : 2, route: '10.0.0.0/8' }), BEHIND_THE_GATEWAY);
  unknown('beside a NAT gateway', (t) => t.cluster({ centralEndpoints: CENTRAL }));
});

describe('in a snapshot', () => {
  const route = (kind = 'transit') => ({ cidr: ANYWHERE, target: { ...named(GATEWAY_ID), kind } });
  function warningsWith(attachment: object | undefined, { zone = 'b', kind = 'transit', add = (_t) => {} } = {}) {
    const snapshot: any = snapshotWith([], {
      routeTables: ['rtb-0a', 'rtb-0b'].map((id) => ({ ...named(id), routes: [route(kind)] })),
      transitAttachments: attachment && [{ ...named('tgw-attach-1'), gateway: named(GATEWAY_ID), state: 'available', subnetIds: ['subnet-0a'], ...attachment }],
    });
    snapshot.network.subnets[1].zone = zone;
    const { findings } = synthesized((t) => [t.cluster(lookedUp(t)), add(t)], { context: snapshotContext(snapshot) });
    return findings.filter(({ level }) => level === 'warning').map(({ rule, message }) => `${rule}: ${/^Cause.*/m.exec(message)}`);
  }

  test.each([
    [{}, {}, /no-egress: .*tgw-attach-1 to transit gateway tgw-0123 has no subnet in zone b/],
    [{ state: 'not-accepted' }, {}, /no-egress: .*has not accepted attachment tgw-attach-1/],
    [{ state: 'not-accepted' }, { kind: 'blackhole' }, /no-egress: .*has not accepted attachment tgw-attach-1/],
    [{ state: 'failed' }, {}, /no-egress: .*has failed or was rejected/],
  ])('%j and %j is a warning', (attachment, options, words) => expect(warningsWith(attachment, options)).toEqual([expect.stringMatching(words)]));

  test.each<[string, object | undefined, object]>([
    ['attachments that were not read', undefined, {}],
    ['an attachment that is being changed', { state: 'unsettled' }, {}],
    ['a caller in a Local Zone', {}, { zone: 'eu-west-1-dub-1a' }],
    ['an attachment whose ID a custom resource is given', {}, {
      add: (t) => new CustomResource(t.stack, 'Zones', { serviceToken: SERVICE_TOKEN, properties: { id: 'tgw-attach-1' } }),
    }],
    ['an attachment that the app gives both zones', {}, {
      add: (t) => new ec2.CfnTransitGatewayAttachment(t.stack, 'Own', { transitGatewayId: GATEWAY_ID, vpcId: 'vpc-1', subnetIds: ['subnet-0a', 'subnet-0b'] }),
    }],
  ])('%s is none', (_, attachment, options) => expect(warningsWith(attachment, options)).toEqual([]));
});
