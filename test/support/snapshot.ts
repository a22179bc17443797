// A looked-up VPC of which the context holds a snapshot.
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { ACCOUNT, ANYWHERE, DATA, lookupContext, TestApp } from './app';

export const named = (id) => ({ id, name: id });
export const HTTPS = { protocol: 'tcp', ports: [443, 443] };
export const ALLOW_ALL = [{ number: 100, allow: true, cidr: ANYWHERE, ports: [0, 65535] }];

/** An isolated VPC with these endpoints. */
export const snapshotWith = (services, network = {}, endpoint = {}, version = 2) => ({
  version,
  takenAt: '2026-11-30T08:00:00.000Z',
  region: 'eu-west-1',
  network: {
    ...named('vpc-1'),
    ownerId: ACCOUNT,
    hidden: ['dns-zones'],
    cidrs: ['10.0.0.0/16'],
    dnsZones: [],
    subnets: ['a', 'b'].map((zone, i) => ({ ...named(`subnet-0${zone}`), cidr: `10.0.${i}.0/24`, zone, routeTableId: `rtb-0${zone}`, aclId: 'acl-1' })),
    routeTables: ['rtb-0a', 'rtb-0b'].map((id) => ({ ...named(id), routes: [] })),
    acls: [{ ...named('acl-1'), inbound: ALLOW_ALL, outbound: ALLOW_ALL }],
    securityGroups: [{ ...named('sg-1'), inbound: [{ cidr: '10.0.0.0/16', ...version > 1 && HTTPS }], outbound: [] }],
    nats: [],
    endpoints: services.map((service) => ({
      ...named(`vpce-${service}`),
      service,
      ...service === 's3' ? { kind: 'gateway', routeTableIds: ['rtb-0a', 'rtb-0b'] } : { kind: 'interface', privateDns: true, subnetIds: ['subnet-0a'], groupIds: ['sg-1'] },
      ...endpoint,
    })),
    ...network,
  },
});

export const snapshotContext = (snapshot) => ({ ...lookupContext('vpc-1', 'Isolated'), 'eks-preflight:vpc:region=eu-west-1:vpc-id=vpc-1': snapshot });

/** The props that put a cluster in the VPC of the snapshot. */
export const lookedUp = (t: TestApp) => ({ vpc: ec2.Vpc.fromLookup(t.stack, 'Vpc', { vpcId: 'vpc-1' }), vpcSubnets: DATA });
