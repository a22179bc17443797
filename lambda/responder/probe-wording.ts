// Puts failed connections into words: which subnets cannot reach what, who needs it, and the fix.
import { StepFinding } from './enforcement';
import { Miss, Probe, ruleFor, subnetOf, Use } from './probe-evidence';
import { Assessment, isCentral, Path } from '../../lib/cluster/assessment';
import { callerName } from '../../lib/cluster/callers';
import { Cluster } from '../../lib/cluster/model';
import { Destination } from '../../lib/cluster/need';
import { rulesAbout } from '../../lib/findings';
import { fix, Fix } from '../../lib/findings/finding';
import { fixesForPaths } from '../../lib/findings/fixes';
import { repairAdvice } from '../../lib/findings/fixes/endpoints';
import { indented, listed } from '../../lib/findings/phrases';
import { obstacleKeyOf, reasonOfPath } from '../../lib/findings/reasons';
import { ConnectionFault } from '../../lib/kubernetes/connection';
import { Topology } from '../../lib/network/topology';
import { readable } from '../../lib/network/unknown-text';
import { groupBy, unique } from '../../lib/util/collections';
import { printable } from '../../lib/util/printable';

interface ExplainedMiss extends Miss {
  /** The path on which EC2 shows a block, if it shows one. */
  readonly blockedPath?: Path;
}

interface Background {
  /** The subnets that reached every host. */
  readonly working: Probe[];
  readonly cluster: Cluster;
  /** Absent if EC2 has not answered. */
  readonly assessment?: Assessment;
}

// The user's names may be many and long, so a message shortens them. The log has them all in full.
const MOST_NAMES = 3;
const LONGEST_NAME = 80;

const SYMPTOMS: Record<ConnectionFault, string> = {
  dns: 'DNS lookup failed',
  timeout: 'connection timed out',
  refused: 'connection refused',
  tls: 'TLS handshake stalled or was cut',
  certificate: 'TLS certificate not trusted',
};

export const whoNeeds = ({ caller, need }: Omit<Use, 'host'>): string => readable(`${callerName(caller)}${need.purpose ? ` for ${need.purpose}` : ''}`);

/** One failed connection in full, for the log. */
export function logLine(miss: Miss): string {
  const { probe, host, failure: { fault, detail, addresses } } = miss;
  const tried = addresses.length > 0 ? `; tried ${addresses.join(', ')}` : '';
  return `${probe.SubnetId} cannot reach ${host.host}:${host.port}: ${SYMPTOMS[fault]} (${detail}${tried}). Needed by ${printable(whoNeeds(miss))}.`;
}

/** One finding for each symptom, cause and kind of destination, with the subnets that fail alike together. */
export function describeMisses(misses: ExplainedMiss[], background: Background): StepFinding[] {
  const keyOf = ({ failure, need: { destination }, blockedPath }: ExplainedMiss) =>
    [failure.fault, failure.fault === 'dns' || destination.kind, blockedPath && obstacleKeyOf(blockedPath), isCentral(destination, background.cluster)].join();
  return groupBy(misses, keyOf).flatMap((alike) => {
    const bySubnet = groupBy(alike, (miss) => miss.probe.SubnetId);
    return groupBy(bySubnet, (own) => labels(own).join())
      .map((group) => describe(group.flat(), `${keyOf(alike[0])} ${labels(group[0])}`, background));
  });
}

function describe(misses: ExplainedMiss[], key: string, background: Background): StepFinding {
  const [first] = misses;
  const { assessment, cluster } = background;
  const probes = unique(misses.map((miss) => miss.probe));
  const from = `${probes.length === 1 ? 'subnet' : 'subnets'} ${subnetNames(probes, background)}`;
  const paths = misses.flatMap(({ blockedPath }) => blockedPath ?? []);
  const cause = paths.length > 0 ? `, because ${reasonOfPath(paths[0])}` : '';
  return {
    rule: ruleFor(first, first.failure),
    // The rule vpc-dns has no narrow IDs, but the rule about the path excuses a name that does not resolve too.
    narrowRule: rulesAbout(first.need.destination.kind)[0],
    key,
    headline: `No connection to ${listed(labels(misses))} (${SYMPTOMS[first.failure.fault]}) from ${from}${cause}.`,
    explanation: indented(groupBy(misses, whoNeeds).map((own) => `${labels(own).join(', ')}: needed by ${clip(whoNeeds(own[0]))}`)),
    fixes: assessment && paths.length > 0
      ? fixesForPaths(paths, assessment)
      : [...usualFixes(misses, cluster).map((text) => fix(text)), ...leaveOut(probes, background)],
    subnets: probes.map(subnetOf),
    services: servicesOf(misses),
  };
}

/** Offers to leave out the failing subnets, but only if two others work, because EKS needs subnets in two zones. */
const leaveOut = (failing: Probe[], background: Background): Fix[] => (background.working.length < 2
  ? []
  : [fix(`leave ${failing.length === 1 ? 'this subnet' : 'these subnets'} out of vpcSubnets, because ${subnetNames(background.working, background)} work`)]);

const servicesOf = (misses: Miss[]) => labels(misses.filter(({ need }) => need.destination.kind === 'service'));

/** These are for a connection that fails where EC2 does not show which hop is in the way. */
function usualFixes(misses: Miss[], cluster: Cluster): string[] {
  const [{ need, failure }] = misses;
  const hosts = few(unique(misses.map((miss) => miss.host.host)));
  const openThePath: Record<Destination['kind'], string[]> = {
    service: [
      'add a route to a NAT gateway',
      repairAdvice(cluster, servicesOf(misses)).text,
      'if there is a path, allow TCP 443 in the endpoint\'s security group, the network ACLs and any firewall',
    ],
    internet: ['add a route to a NAT gateway, and allow TCP 443 in the network ACLs and any firewall', 'copy what it serves to ECR in this region'],
    api: ['allow TCP 443 from the cluster security group to itself, and in the network ACLs both ways'],
  };
  if (isCentral(need.destination, cluster) && failure.fault !== 'tls' && failure.fault !== 'certificate') {
    return centralFixes(misses, hosts);
  }
  switch (failure.fault) {
    case 'dns': return [`turn on DNS support and DNS hostnames in the VPC, and make its resolver (DHCP options, Resolver rules, DNS Firewall) answer for ${hosts}`];
    case 'tls': return [`add ${hosts} to the firewall's list of allowed names`];
    case 'certificate': return [`exempt ${hosts} from TLS inspection, and check that no DNS record points it elsewhere`];
    default: return openThePath[need.destination.kind];
  }
}

/** The addresses that the name gave tell the owners of the endpoints whether the fault is in DNS or on the path. */
function centralFixes(misses: Miss[], hosts: string): string[] {
  const addresses = few(unique(misses.flatMap(({ failure }) => failure.addresses)));
  const result = addresses ? `resolves to ${addresses}` : 'does not resolve';
  return [
    `ask the owners of the central endpoints to check the private hosted zone or resolver rule for ${hosts}, which ${result} here, `
      + 'the routes both ways, and that the endpoint allows TCP 443 from this VPC',
    `if there is no central endpoint for ${listed(servicesOf(misses))}, take that out of centralEndpoints, and follow the warning of cdk synth`,
  ];
}

function labelOf({ need: { destination }, host }: Miss): string {
  if (destination.kind === 'api') return 'the Kubernetes API';
  return destination.kind === 'service' ? destination.service : host.host;
}

const labels = (misses: Miss[]): string[] => unique(misses.map(labelOf)).sort();

/** EC2 knows a subnet's Name tag, which for a subnet of a CDK app is its construct path. */
const subnetNames = (probes: Probe[], { assessment }: Background): string =>
  few(probes.map(({ SubnetId }) => (assessment ? clip(Topology.of(assessment.network).subnet(SubnetId).name) : SubnetId)));

const few = (names: string[]): string => listed(names, MOST_NAMES);

/** Shortens a name in the middle, because construct paths often differ only at the end. */
function clip(name: string): string {
  const characters = [...printable(name)];
  return characters.length > LONGEST_NAME ? [...characters.slice(0, LONGEST_NAME / 2), '...', ...characters.slice(-LONGEST_NAME / 2)].join('') : characters.join('');
}
