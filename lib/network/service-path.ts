import { all, Answer, answerOf } from './answer';
import { domainTakingService, isRedirected } from './dns';
import { Client, Flow } from './flow';
import { traceInternet } from './internet-path';
import { traceLocal } from './local-path';
import { Endpoint, Subnet } from './model';
import { Coded, DeadEnd, Doubt, EndpointGap, HiddenEndpoints } from './obstacle';
import { Access, policyAllows } from './policy';
import { seesAllRoutes } from './routes';
import { Topology } from './topology';
import { Hop, oneOf, stopped, Trace, unseen } from './trace';
import { obstacleOnLink, usableLink } from './transit';

/** Follows a call to an AWS service of the VPC's region: name resolution first, then the route. */
export function traceService(vpc: Topology, client: Client, { service, access }: { service: string; access: Access }, region: string): Trace {
  const zone = domainTakingService(vpc.network, service, region);
  const throughZone = zone === undefined ? undefined : traceToZone(vpc, client, zone, service);
  if (throughZone && isRedirected(vpc.network, service, region)) return throughZone;

  const endpoints = vpc.network.endpoints
    .filter((endpoint) => endpoint.service === undefined || endpoint.service === service)
    .sort((a, b) => a.name.localeCompare(b.name));

  // Private DNS takes the name for the whole VPC, and a gateway's route beats the default one. Both hold even with a NAT.
  const traces: Trace[] = [];
  for (const kind of ['interface', 'gateway']) {
    for (const endpoint of endpoints.filter((candidate) => candidate.kind === kind)) {
      const used = isUsed(vpc, endpoint, client.subnet, service);
      if (used !== 'no') traces.push(throughEndpoint(vpc, client, endpoint, access));
      if (used === 'yes') return oneOf(kind === 'interface' ? traces.slice(-1) : traces, doubtAbout(service));
    }
  }
  return oneOf([...traces, throughZone ?? withoutEndpoint(vpc, client, endpoints)], doubtAbout(service));
}

/** Follows a call to a service that, as the app says, something out of sight provides. It is blocked only if no route could lead there. */
export function traceCentralService(vpc: Topology, client: Client, service: string): Trace {
  const { subnet } = client;
  const link = usableLink(vpc, client);
  if (link) return unseen({ code: 'declared-central' }, [{ kind: link.kind, name: link.name }]);
  if (mayHaveEndpoint(vpc, service) || !seesAllRoutes(vpc, subnet)) return unseen({ code: 'declared-central' });
  const { verdict, obstacle } = traceInternet(vpc, client);
  const onLink = obstacleOnLink(vpc, client);
  if (verdict === 'blocked' && onLink) return stopped(onLink);
  if (obstacle?.kind !== 'no-route') return unseen({ code: 'declared-central' });
  return stopped({ kind: 'no-route', cause: { code: 'no-route-to-central', subnet, routeTable: vpc.routeTable(subnet.routeTableId) } });
}

/** A spoke's zones mostly point to endpoints in the hub. But we cannot see their records, and so cannot call the path blocked. */
function traceToZone(vpc: Topology, client: Client, zone: string, service: string): Trace {
  const onLink = mayHaveEndpoint(vpc, service) || usableLink(vpc, client) ? undefined : obstacleOnLink(vpc, client);
  if (onLink?.kind === 'no-route' && traceInternet(vpc, client).verdict === 'blocked') {
    return stopped({ kind: 'maybe-no-route', cause: onLink.cause, endpointGap: { code: 'zone-may-be-local' } });
  }
  return unseen({ code: 'private-zone', zone, service }, [{ kind: 'endpoint', name: zone }]);
}

const mayHaveEndpoint = (vpc: Topology, service: string) =>
  vpc.hides('endpoints') || vpc.network.endpoints.some((endpoint) => (endpoint.service ?? service) === service);

const doubtAbout = (service: string): Doubt => ({ code: 'unsure-endpoint', service });

function isUsed(vpc: Topology, endpoint: Endpoint, subnet: Subnet, service: string): Answer {
  const exists: Answer = endpoint.uncertain || endpoint.service === undefined ? 'maybe' : 'yes';
  if (endpoint.kind === 'gateway') return service === 's3' ? all([exists, isAttached(vpc, endpoint, subnet)]) : 'no';
  if (vpc.network.customResolver) return 'maybe';
  // S3's private DNS leaves out host forms that CloudFormation has used for its response URLs:
  // https://docs.aws.amazon.com/AmazonS3/latest/userguide/privatelink-interface-endpoints.html
  return all([exists, answerOf(endpoint.privateDns), service === 's3' ? 'maybe' : 'yes']);
}

function isAttached(vpc: Topology, { routeTableIds }: Endpoint, { routeTableId }: Subnet): Answer {
  if (!routeTableIds || routeTableId === undefined) return 'maybe';
  if (routeTableIds.includes(routeTableId)) return 'yes';
  return routeTableIds.every((id) => vpc.routeTable(id)) && !vpc.hides('routes') ? 'no' : 'maybe';
}

function throughEndpoint(vpc: Topology, client: Client, endpoint: Endpoint, access: Access): Trace {
  const hop: Hop = { kind: 'endpoint', name: endpoint.name, id: endpoint.id };
  const allowed = endpoint.policy ? policyAllows(endpoint.policy, access) : 'yes';
  const throughPolicy = (flow: Flow) => {
    if (allowed === 'maybe') return flow.doubted({ code: 'unsure-policy', endpoint });
    return allowed === 'no' ? flow.dropped({ code: 'endpoint-policy', endpoint, access }) : flow;
  };
  if (endpoint.kind === 'interface') return traceLocal(vpc, client, { ...endpoint, hop }, throughPolicy);
  // S3 keeps its public addresses when it is reached through a gateway endpoint.
  return throughPolicy(Flow.from(vpc, client, vpc.internet).via(hop).outOfGroups([]).outOfSubnet()).arrives();
}

/** Follows the public path. If that is blocked, it also asks whether an endpoint that we cannot see might serve the call. */
function withoutEndpoint(vpc: Topology, client: Client, unused: Endpoint[]): Trace {
  const trace = traceInternet(vpc, client);
  const { obstacle, hops } = trace;
  if (!obstacle || obstacle.kind === 'unseen' || obstacle.kind === 'api-access') return trace;
  const hidden = whatMayHideAnEndpoint(vpc, client, unused);
  if (obstacle.kind === 'filter') return hidden ? unseen(hidden, hops) : trace;
  if (hidden) return stopped({ ...obstacle, kind: 'maybe-no-route', endpointGap: hidden }, hops);
  return stopped({ ...obstacle, endpointGap: whyUnused(vpc, client, unused, obstacle.cause) }, hops);
}

function whatMayHideAnEndpoint(vpc: Topology, client: Client, unused: Endpoint[]): Coded<HiddenEndpoints> | undefined {
  const link = usableLink(vpc, client);
  if (link) return { code: 'central-endpoints', link };
  if (vpc.hides('endpoints')) return { code: 'hidden-endpoints' };
  const endpoint = unused.find(({ kind }) => kind === 'interface');
  return endpoint && vpc.hides('dns-zones') ? { code: 'hidden-zone', endpoint } : undefined;
}

function whyUnused(vpc: Topology, client: Client, [endpoint]: Endpoint[], deadEnd: DeadEnd): EndpointGap {
  const { subnet } = client;
  if (endpoint?.service === undefined) {
    const closedBy = 'attachment' in deadEnd ? undefined : obstacleOnLink(vpc, client)?.cause;
    return closedBy ? { code: 'closed-link', closedBy } : { code: 'no-endpoint' };
  }
  if (endpoint.kind === 'interface') return { code: 'private-dns-off', endpoint };
  return { code: 'gateway-elsewhere', endpoint, subnet, routeTable: vpc.routeTable(subnet.routeTableId) };
}
