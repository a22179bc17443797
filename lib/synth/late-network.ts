// Finds the endpoints and routes that are deployed only after the callers that need them.
import { stackDependencyMethod } from './cdk-internals';
import { usesEndpoint } from './deploy/network-changes';
import { orderOf } from './deploy/order';
import { deploysAfter } from './deploy/stacks';
import { SurveyedCluster } from './survey';
import { Resource } from './template/model';
import { assess, Assessment, Note, Path } from '../cluster/assessment';
import { runtimeOf } from '../cluster/callers';
import { Caller } from '../cluster/model';
import { listed } from '../findings/phrases';
import { Network, TransitAttachment } from '../network/model';
import { stopped, Trace } from '../network/trace';
import { unique } from '../util/collections';

/** Traces each caller's paths through the network as it is when that caller starts. Call it only once CDK has put the stacks in order. */
export function assessInOrder(surveyed: SurveyedCluster): Assessment {
  const { site: { resource, template: { app } }, cluster, vpc } = surveyed;
  const assessment = surveyed.assess();
  const used = usedSources(surveyed);
  // Every caller comes after the cluster, so only what also comes after the cluster can be late.
  const suspects = resource ? used.filter((source) => comesAfter(source, resource)) : used;

  const late = new Set<Resource>();
  const early = new Map<Path, Path>();
  for (const caller of suspects.length > 0 ? cluster.callers : []) {
    const starters = caller.startedBy?.flatMap((id) => app.resource(id) ?? []) ?? [];
    const missing = suspects.filter((source) => starters.some((starter) => comesAfter(source, starter)));
    if (missing.length === 0) continue;
    const pathsAtStart = assess({ ...cluster, callers: [caller] }, vpc.without(missing)).paths;
    if (pathsAtStart.some(({ trace }) => trace.verdict !== 'open')) missing.forEach((source) => late.add(source));
    for (const path of openedLater(pathsAtStart, assessment)) early.set(path, { ...path, trace: deployedLater(missing, starters[0]) });
  }

  // Pods try again until the network is there. So if only pods are early, the deployment still succeeds.
  const stopsDeployment = [...early.keys()].some(({ caller }) => isAwaited(caller));
  return {
    ...assessment,
    network: withoutLateAttachments(assessment.network, surveyed),
    paths: stopsDeployment ? assessment.paths.map((path) => early.get(path) ?? path) : assessment.paths,
    notes: [...stopsDeployment ? [] : lateNote([...late]), ...unorderedNote(used, surveyed)],
  };
}

/** A fix must not route to an attachment that waits for the cluster, because that route would come too late. */
function withoutLateAttachments(network: Network, { site: { resource, template: { app } } }: SurveyedCluster): Network {
  const isLate = ({ id }: TransitAttachment) => {
    const attachment = app.resource(id);
    return resource !== undefined && attachment !== undefined && comesAfter(attachment, resource);
  };
  const { transitAttachments = [] } = network;
  return transitAttachments.some(isLate) ? { ...network, transitAttachments: transitAttachments.filter((one) => !isLate(one)) } : network;
}

const isAwaited = (caller: Caller) =>
  runtimeOf(caller) === 'lambda' || caller.kind === 'managed-nodes' || (caller.features ?? []).some(({ kind }) => kind === 'signals');

function comesAfter(source: Resource, other: Resource): boolean {
  const [own, others] = [source.template.root, other.template.root];
  return own === others ? orderOf(own.app).waitsFor(source, other) : deploysAfter(own.stack, others.stack);
}

/** The endpoints and routes of the app that the cluster's paths may go through. */
function usedSources(surveyed: SurveyedCluster): Resource[] {
  const { network, sources } = surveyed.vpc;
  const subnetIds = new Set([...surveyed.assess().paths.map(({ subnet }) => subnet.id), ...network.nats.map(({ subnetId }) => subnetId)]);
  const tableIds = new Set(network.subnets.filter(({ id }) => subnetIds.has(id)).map(({ routeTableId }) => routeTableId));
  return [...sources.keys()].filter((source) => {
    if (source.isUnreadable) return false;
    if (source.type === 'AWS::EC2::SubnetRouteTableAssociation') return subnetIds.has(source.text('SubnetId'));
    if (source.type !== 'AWS::EC2::Route') return source.type === 'AWS::EC2::VPCEndpoint' && usesEndpoint(surveyed, source);
    return tableIds.has(source.text('RouteTableId')) && /\/[01]$/.test(source.text('DestinationCidrBlock') ?? '');
  });
}

/** The paths that are blocked when their caller starts, but not once the whole app is deployed. */
function openedLater(pathsAtStart: Path[], { paths }: Assessment): Path[] {
  const keyOf = ({ subnet, need }: Path) => JSON.stringify([subnet.id, need]);
  const blocked = new Set(pathsAtStart.filter(({ trace }) => trace.verdict === 'blocked').map(keyOf));
  return paths.filter((path) => path.caller === pathsAtStart[0]?.caller && path.trace.verdict !== 'blocked' && blocked.has(keyOf(path)));
}

function deployedLater(missing: Resource[], { template: { root } }: Resource): Trace {
  return stopped({
    kind: 'no-route',
    cause: {
      code: 'deployed-later',
      resources: missing.map(({ id, path }) => ({ id, name: path })),
      stack: missing.some(({ template }) => template.root !== root) ? root.stack.node.path : undefined,
    },
  });
}

const pathsOf = (resources: Resource[]) => listed(resources.map(({ path }) => path));

const lateNote = (late: Resource[]): Note[] => (late.length === 0 ? [] : [{
  text: `The cluster's callers start before ${pathsOf(late)}. Whether they can work until then was not checked.`,
}]);

function unorderedNote(used: Resource[], { site: { template: { app, root: { stack } } }, vpc: { network } }: SurveyedCluster): Note[] {
  // CDK does not know of an export that was written by hand. But no cluster can be deployed before its VPC and its subnets.
  const earlier = [network, ...network.subnets].map(({ id }) => app.resource(id)?.template.root.stack);
  const unordered = unique(used.map(({ template }) => template.root.stack))
    .filter((other) => other !== stack && !earlier.includes(other) && !deploysAfter(stack, other) && !deploysAfter(other, stack));
  if (unordered.length === 0) return [];
  return [{
    text: `The cluster needs endpoints or routes of stack ${listed(unordered.map(({ node }) => node.path))}, but nothing says which stack deploys first. `
      + `To make sure, call ${stackDependencyMethod(stack)}() on stack ${stack.node.path}.`,
  }];
}
