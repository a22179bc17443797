// Puts failed connections into words: which subnets cannot reach what, who needs it, and the fix.
import { Fault } from './enforcement';
import { Miss, Probe, ruleFor, Use } from './probe-evidence';
import { callerName } from '../../lib/cluster/callers';
import { Cluster } from '../../lib/cluster/model';
import { Destination } from '../../lib/cluster/need';
import { fix, listed, repairAdvice } from '../../lib/findings/phrases';
import { printable } from '../../lib/live/printable';
import { Obstacle } from '../../lib/network/trace';
import { readable } from '../../lib/network/unknown-text';
import { groupBy, unique } from '../../lib/util/collections';
import { Fault as ConnectionFault } from '../shared/connection';

interface ExplainedMiss extends Miss {
  /** What EC2 shows in the way, if anything. */
  readonly obstacle?: Obstacle;
}

// Names are the user's and may be long. The log has them all in full.
const MOST_NAMES = 3;
const LONGEST_NAME = 80;

const SYMPTOMS: Record<ConnectionFault, string> = {
  dns: 'DNS lookup failed',
  timeout: 'connection timed out',
  refused: 'connection refused',
  tls: 'TLS handshake stalled or was cut',
  certificate: 'TLS certificate not trusted',
};

export const subnetName = ({ SubnetName, SubnetId }: Probe, shorten = printable): string =>
  (SubnetName === SubnetId ? SubnetId : `${shorten(SubnetName)} (${SubnetId})`);

export const whoNeeds = ({ caller, need }: Omit<Use, 'host'>): string => readable(`${callerName(caller)}${need.purpose ? ` for ${need.purpose}` : ''}`);

/** One failed connection in full, for the log. */
export function logLine(miss: Miss): string {
  const { probe, host, failure: { fault, detail, addresses } } = miss;
  const tried = addresses.length > 0 ? `; tried ${addresses.join(', ')}` : '';
  return `${subnetName(probe)} cannot reach ${host.host}:${host.port}: ${SYMPTOMS[fault]} (${detail}${tried}). Needed by ${printable(whoNeeds(miss))}.`;
}

/** One fault for each symptom, cause and kind of destination, with the subnets that fail alike together. */
export function describeMisses(misses: ExplainedMiss[], working: Probe[], cluster: Cluster): Fault[] {
  return groupBy(misses, (miss) => `${miss.failure.fault} ${ruleFor(miss, miss.failure)} ${miss.obstacle?.reason}`).flatMap((alike) => {
    const bySubnet = groupBy(alike, (miss) => miss.probe.SubnetId);
    return groupBy(bySubnet, (own) => unique(own.map(labelOf)).sort().join()).map((group) => describe(group.flat(), working, cluster));
  });
}

function describe(misses: ExplainedMiss[], working: Probe[], cluster: Cluster): Fault {
  const [first] = misses;
  const probes = unique(misses.map((miss) => miss.probe));
  const callers = groupBy(misses, whoNeeds).map((own) => `  ${labels(own).join(', ')}: needed by ${clip(whoNeeds(own[0]))}`);
  const leaveOut = `leave ${probes.length === 1 ? 'this subnet' : 'these subnets'} out of vpcSubnets (${subnetNames(working)} work)`;
  const cause = first.obstacle ? `, because ${readable(first.obstacle.reason)}` : '';
  const lines = [
    `No connection to ${listed(labels(misses))} (${SYMPTOMS[first.failure.fault]}) from ${probes.length === 1 ? 'subnet' : 'subnets'} ${subnetNames(probes)}${cause}.`,
    ...callers,
    // EKS needs two zones.
    fix([...fixesFor(misses, cluster), ...working.length >= 2 ? [leaveOut] : []]),
  ];
  return { message: lines.join('\n'), rules: [ruleFor(first, first.failure)] };
}

function fixesFor(misses: ExplainedMiss[], cluster: Cluster): string[] {
  const [{ need, failure, obstacle }] = misses;
  if (obstacle?.fix) {
    const anEndpointWouldDo = obstacle.kind === 'no-route' && need.destination.kind === 'service';
    return [readable(obstacle.fix), ...anEndpointWouldDo ? [repairAdvice(cluster)] : []];
  }
  const hosts = few(unique(misses.map((miss) => miss.host.host)));
  const openThePath: Record<Destination['kind'], string[]> = {
    service: ['add a route to a NAT gateway', repairAdvice(cluster), 'if there is a path, allow TCP 443 in the endpoint\'s security group, the network ACLs and any firewall'],
    internet: ['add a route to a NAT gateway, and allow TCP 443 in the network ACLs and any firewall', 'copy what it serves to ECR in this region'],
    api: ['allow TCP 443 from the cluster security group to itself, and in the network ACLs both ways'],
  };
  switch (failure.fault) {
    case 'dns': return [`turn on DNS support and DNS hostnames in the VPC, and make its resolver (DHCP options, Resolver rules, DNS Firewall) answer for ${hosts}`];
    case 'tls': return [`add ${hosts} to the firewall's list of allowed names`];
    case 'certificate': return [`exempt ${hosts} from TLS inspection, and check that no DNS record points it elsewhere`];
    default: return openThePath[need.destination.kind];
  }
}

function labelOf({ need: { destination }, host }: Miss): string {
  return destination.kind === 'service' ? destination.service : destination.kind === 'internet' ? host.host : 'the Kubernetes API';
}

const labels = (misses: Miss[]): string[] => unique(misses.map(labelOf)).sort();

const subnetNames = (probes: Probe[]): string => few(probes.map((probe) => subnetName(probe, clip)));

const few = (names: string[]): string => listed(names.length > MOST_NAMES ? [...names.slice(0, MOST_NAMES), `${names.length - MOST_NAMES} more`] : names);

/** Keeps both ends, because construct paths differ at the end. */
function clip(name: string): string {
  const characters = [...printable(name)];
  return characters.length > LONGEST_NAME ? [...characters.slice(0, LONGEST_NAME / 2), '...', ...characters.slice(-LONGEST_NAME / 2)].join('') : characters.join('');
}
