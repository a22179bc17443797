import { readAcls } from './acls';
import { readDns } from './dns';
import { readEndpoints } from './endpoints';
import { importedVpcs } from './imported';
import { readNats } from './nats';
import { namedIn, VpcReading } from './reading';
import { readRouteTables } from './routes';
import { readSecurityGroups } from './security-groups';
import { readSubnets } from './subnets';
import { readTransitAttachments } from './transit';
import { Note } from '../../cluster/assessment';
import { readSnapshot, snapshotKey } from '../../formats/snapshot/schema';
import { Network, NetworkPart } from '../../network/model';
import { unique } from '../../util/collections';
import { Resource, Template } from '../template/model';
import { cidr, flag } from '../template/value';

/** A VPC as the app will leave it. */
export interface AppVpc {
  readonly network: Network;
  /** The app's resources that change the VPC. Each maps to the part of the network that is incomplete until that resource exists. */
  readonly sources: Map<Resource, NetworkPart>;
  readonly notes: Note[];
  /** Whether all that is known of the VPC itself is what an import says. The VPC may then have more subnets than `network` lists. */
  readonly isOnlyImported: boolean;
  /** Whether the VPC may have more address ranges than `network` lists. */
  readonly hidesRanges: boolean;
  /** Reads the network again, as it is before these resources exist. */
  readonly without: (resources: Resource[]) => Network;
  readonly snapshot?: { readonly takenAt: string } | { readonly problem: string };
}

/** The parts of a VPC that its clusters name. */
export interface PartsInUse {
  readonly subnetIds: string[];
  readonly callerGroupIds: string[];
  readonly clusterGroupIds: string[];
}

/** Starts from the app's own VPC, a snapshot or an import, and adds what the app's resources do to it. */
export function readVpc(vpcId: string, template: Template, used: PartsInUse, notYet: Resource[] = []): AppVpc {
  const { base, snapshot } = startingPoint(vpcId, template);
  const reading = new VpcReading(template.app, base, template.region, new Set(notYet));

  const subnets = readSubnets(reading, used.subnetIds);
  const routeTables = readRouteTables(reading, subnets);
  const nats = readNats(reading, routeTables, subnets);
  const endpoints = readEndpoints(reading);
  const groupIds = [...used.callerGroupIds, ...[...endpoints, ...nats].flatMap((user) => user.groupIds ?? [])];
  const moreCidrs = reading
    .attachedTo(vpcId, 'AWS::EC2::VPCCidrBlock', 'VpcId', 'routes')
    .filter(({ resource }) => (resource.get('CidrBlock') ?? resource.get('Ipv4IpamPoolId')) !== undefined)
    .map(({ resource }) => cidr(resource.get('CidrBlock')));
  const gateways = reading.attachedTo(
    vpcId,
    'AWS::EC2::VPCGatewayAttachment',
    'VpcId',
    'routes',
    (attachment) => attachment.get('InternetGatewayId') !== undefined,
  );
  const mayGainEndpoints = reading.mayChangeUnseen(
    vpcId,
    'endpoints',
    (changer) => !changer.type.includes('Custom') || /endpoint/i.test(changer.type + JSON.stringify(changer.all)),
  );

  const network: Network = {
    ...base,
    ...readDns(reading),
    hidden: mayGainEndpoints ? unique([...base.hidden, 'endpoints']) : base.hidden,
    cidrs: unique([...base.cidrs, ...moreCidrs.filter((block) => block !== undefined)]),
    hasInternetGateway: gateways.length > 0 || base.hasInternetGateway,
    subnets,
    routeTables,
    nats,
    endpoints,
    acls: readAcls(reading, subnets),
    securityGroups: readSecurityGroups(reading, groupIds, used.clusterGroupIds),
    transitAttachments: readTransitAttachments(reading, subnets, routeTables),
  };
  const without = (resources: Resource[]) => readVpc(vpcId, template, used, resources).network;
  const isOnlyImported = !reading.owner && !(snapshot && 'takenAt' in snapshot);
  const hidesRanges = isOnlyImported || base.cidrs.length === 0 || moreCidrs.includes(undefined);
  return { network, sources: reading.sources, notes: reading.notes, isOnlyImported, hidesRanges, without, snapshot };
}

function startingPoint(id: string, template: Template): { base: Network; snapshot?: AppVpc['snapshot'] } {
  const { app, stack, region } = template;
  const empty = {
    ...namedIn(app, id),
    dnsZones: [],
    subnets: [],
    routeTables: [],
    acls: [],
    securityGroups: [],
    nats: [],
    endpoints: [],
  };
  const asList = (block: string | undefined) => (block ? [block] : []);

  const vpc = app.resource(id, 'AWS::EC2::VPC');
  if (vpc) {
    const [dnsSupport, dnsHostnames] = [flag(vpc.get('EnableDnsSupport'), true), flag(vpc.get('EnableDnsHostnames'), false)];
    return {
      base: { ...empty, hidden: [], cidrs: asList(cidr(vpc.get('CidrBlock'))), dnsSupport, dnsHostnames, hasInternetGateway: false },
    };
  }

  const stored = stack.node.tryGetContext(snapshotKey(region, id));
  const result = stored === undefined ? undefined : readSnapshot(stored);
  if (result && 'snapshot' in result) return { base: result.snapshot.network, snapshot: { takenAt: result.snapshot.takenAt } };

  const imported = importedVpcs(app).vpcs.get(id);
  return {
    base: {
      ...empty,
      hidden: ['endpoints', 'dns-zones'],
      ownerId: imported?.ownerId,
      cidrs: asList(imported?.cidr),
      subnets: imported?.subnets ?? [],
    },
    snapshot: result,
  };
}
