// What a new interface endpoint does to the subnets of its VPC. Private DNS sends all of them to it, also those that have a way out.
import { Answer } from './answer';
import { Client } from './flow';
import { traceInternet } from './internet-path';
import { traceLocal } from './local-path';
import { Network, SecurityGroup, Subnet } from './model';
import { Doubt } from './obstacle';
import { ALL_EPHEMERAL, LINUX_EPHEMERAL } from './ports';
import { defaultTarget } from './routes';
import { ALL_TRAFFIC } from './security-groups';
import { Topology } from './topology';
import { Trace } from './trace';

/** This group stands for that of a client that we do not know, and for that of the endpoint, which admits the whole VPC. */
const OPEN_GROUP: SecurityGroup = {
  id: 'open group',
  name: 'a security group that allows all traffic',
  inbound: [ALL_TRAFFIC],
  outbound: [ALL_TRAFFIC],
};

/** These doubts begin only where the packets have been handed to something that is there to take them out. */
const BEYOND_THE_ROUTE: Doubt['code'][] = ['forwarder', 'nat-software', 'hidden-nat', 'hidden-internet-gateway'];

/** Any Linux host that the subnet may hold. In a public subnet it has a public address. */
export const hostIn = (subnet: Subnet): Client => ({ subnet, groupIds: [OPEN_GROUP.id], hasPublicIp: true, returnPorts: LINUX_EPHEMERAL });

/** Any Lambda function that the subnet may hold. It uses more source ports than a Linux host. */
export const functionIn = (subnet: Subnet): Client => ({ subnet, groupIds: [OPEN_GROUP.id], hasPublicIp: false, returnPorts: ALL_EPHEMERAL });

/** A VPC before it gets an endpoint, as any client in it sees it. */
export class Neighbourhood {
  private readonly vpc: Topology;

  constructor(network: Network) {
    // Deployed endpoints rest on these answers, so they must not change with the state of an attachment.
    this.vpc = Topology.of({ ...network, transitAttachments: undefined, securityGroups: [...network.securityGroups, OPEN_GROUP] });
  }

  /** Whether the client is known to reach public addresses. */
  public reachesInternet(client: Client): Answer {
    const answers = { open: 'yes', blocked: 'no', unknown: 'maybe' } as const;
    return answers[traceInternet(this.vpc, client).verdict];
  }

  /** As `reachesInternet`, but a default route to a transit gateway, a firewall or a NAT counts even if we cannot follow it to its end. */
  public hasWayOut(client: Client): Answer {
    const { obstacle } = traceInternet(this.vpc, client);
    const isHandedOn = obstacle?.kind === 'unseen' && BEYOND_THE_ROUTE.includes(obstacle.cause.code);
    return isHandedOn && defaultTarget(this.vpc, client.subnet) ? 'yes' : this.reachesInternet(client);
  }

  /** Follows a call to the network interface that an endpoint would have in this subnet. */
  public traceInterface(client: Client, subnetId: string): Trace {
    return traceLocal(this.vpc, client, {
      id: `new endpoint in ${subnetId}`,
      hop: { kind: 'endpoint', name: 'the new endpoints' },
      subnetIds: [subnetId],
      groupIds: [OPEN_GROUP.id],
    });
  }
}
