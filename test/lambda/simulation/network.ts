// A VPC with two private subnets behind nat-1, as EC2 describes it and as a connection finds it.
import { Troubles } from './troubles';
import { DescribedVpc } from '../../../lambda/responder/aws';
import { Wire } from '../../../lib/kubernetes/connection';
import { Clock } from '../../../lib/util/clock';
import { DESCRIPTION } from '../../aws/description';

export const API_HOST = 'abc.gr7.eu-west-1.eks.amazonaws.com';
export const PRIVATE_SUBNETS = ['subnet-a', 'subnet-b'];
export const PUBLIC_SUBNET = 'subnet-c';

const CALL_MS = 300;
const PACKET_MS = 20;

export async function describeVpc(troubles: Troubles, clock: Clock): Promise<DescribedVpc> {
  await clock.sleep(CALL_MS);
  const failure = (kind) => ({ failures: [{ permission: 'ec2:DescribeVpcs', kind, message: 'No.', isOptional: false }] });
  if (troubles.has('EC2 is unreachable')) return failure('unreachable');
  if (troubles.has('EC2 denies')) return failure('denied');

  const [privateTable, publicTable] = DESCRIPTION.routeTables!;
  const hasRoute = !troubles.hasAny('the route is missing', 'EC2 shows no route');
  const deny = { Egress: true, RuleNumber: 50, Protocol: '-1', RuleAction: 'deny' as const, CidrBlock: '0.0.0.0/0' };
  const local = { Egress: true, RuleNumber: 40, Protocol: '-1', RuleAction: 'allow' as const, CidrBlock: '10.0.0.0/16' };
  const [acl] = DESCRIPTION.acls!;
  return {
    failures: [],
    description: {
      ...DESCRIPTION,
      dnsHostnames: !troubles.has('EC2 shows no DNS hostnames'),
      routeTables: [{ ...privateTable, Associations: [{ Main: true }], Routes: hasRoute ? privateTable.Routes : [] }, publicTable],
      acls: [{ ...acl, Entries: [...acl.Entries!, ...troubles.has('an ACL denies') ? [local, deny] : []] }],
      natGateways: DESCRIPTION.natGateways!.map((nat) => ({ ...nat, State: troubles.has('the NAT is deleted') ? 'deleted' : 'available' })),
      endpoints: [],
    },
  };
}

/** @param apiCa The CA that vouches for the API's real certificate, as PEM. */
export function wireIn(subnetId: string, troubles: Troubles, clock: Clock, apiCa: string): Wire {
  function addressesOf(host: string): string[] {
    if (host === API_HOST) {
      if (troubles.has('the API has no name')) return [];
      if (troubles.has('the API has a dead address')) return ['dead'];
      if (troubles.has('the API has a stranger\'s certificate')) return ['stranger'];
      if (troubles.has('the API has a stalled second address')) return ['stalled', 'good'];
      return troubles.has('the API has a strange second address') ? ['stranger', 'good'] : ['good'];
    }
    // A function has no public address, so an internet gateway does not serve it.
    const isCutOff = subnetId === PUBLIC_SUBNET || troubles.hasAny('the route is missing', 'the NAT is deleted', 'an ACL denies');
    const isEcr = host.startsWith('api.ecr.');
    if (isEcr && troubles.has('ECR has no name')) return [];
    if ((isEcr && troubles.has('ECR has a dead address')) || isCutOff) return ['dead'];
    return isEcr && troubles.has('ECR stalls') ? ['stalled'] : ['good'];
  }

  return {
    clock,
    async lookup(host) {
      const addresses = addressesOf(host);
      if (addresses.length === 0) throw Object.assign(new Error(), { code: 'ENOTFOUND' });
      return addresses;
    },
    open({ ca = apiCa }, address, report) {
      if (address !== 'dead') report({ fault: 'tls', detail: 'no answer' });
      const verdict = address === 'good' && ca === apiCa ? 'verified' : { fault: 'certificate', detail: 'UNABLE_TO_VERIFY_LEAF_SIGNATURE' } as const;
      if (address === 'good' || address === 'stranger') void clock.sleep(PACKET_MS).then(() => report(verdict));
      return () => {};
    },
  };
}
