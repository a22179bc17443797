// The fixes for a VPC that the app does not define. To follow one, a test edits the snapshot as the edit in AWS would.
import { allBut, ANYWHERE, SIX } from '../support/app';
import { aclEntriesAskedFor, cidrsIn, fixes, itemsOf, statementsAskedFor } from '../support/fixes';
import { HTTPS, lookedUp, named, snapshotContext, snapshotWith } from '../support/snapshot';
import { rawCluster } from '../support/stock';

const [NAT, GATEWAY] = [{ ...named('nat-1'), kind: 'nat' }, { ...named('igw-1'), kind: 'internet-gateway' }];

function verifiedCluster(t, says) {
  const cluster = t.cluster(lookedUp(t));
  if (says(/call cluster\.addVpcEndpoints\(\)/)) cluster.addVpcEndpoints();
}

/** `edit` gets a network with these endpoints, and with a public subnet that holds a NAT gateway to which nothing routes. */
function live(fault, first, services, edit: (network, says) => unknown, vpcProps = {}, addCluster = verifiedCluster) {
  fixes(fault, first, (t, says) => {
    const snapshot = structuredClone(snapshotWith(services, { hasInternetGateway: true, ...vpcProps }));
    const network: any = snapshot.network;
    network.subnets.push({ ...named('subnet-edge'), cidr: '10.0.9.0/24', zone: 'a', routeTableId: 'rtb-edge', aclId: 'acl-1' });
    network.routeTables.push({ ...named('rtb-edge'), routes: [{ cidr: ANYWHERE, target: GATEWAY }] });
    network.nats.push({ ...NAT, kind: 'public', subnetId: 'subnet-edge', publicIps: ['52.9.9.9'] });
    edit(network, says);
    if (says(/^in rtb-0a and rtb-0b, (route 0.0.0.0\/0|replace the route to \S+ by one) to a new NAT gateway in a public subnet$/)) routeTo(network, NAT);

    Object.entries(snapshotContext(snapshot)).forEach(([key, value]) => t.stack.node.setContext(key, value));
    addCluster(t, says);
  });
}

const routeTo = (network, target) => network.routeTables.slice(0, 2).forEach((table) => { table.routes = [{ cidr: ANYWHERE, target }]; });
const endpointFor = (network, name) => network.endpoints.find(({ service }) => service === name);

/** The callers route to the NAT, which has the fault until the fix has these words. */
const brokenNat = (fault, words, flaw) => live(fault, words, [], (network, says) => {
  routeTo(network, NAT);
  if (!says(words)) Object.assign(network.nats[0], flaw);
});

live('subnets with no routes', /addVpcEndpoints/, [], () => {});
live('a blackhole', /replace the route to nat-gone/, [], (network) => routeTo(network, { ...named('nat-gone'), kind: 'blackhole' }));
brokenNat('a NAT gateway with no way on', /replace nat-1 by a NAT gateway in a subnet that routes to an internet gateway/, { subnetId: 'subnet-0a' });
brokenNat('a private NAT gateway', /replace nat-1 by a public NAT gateway/, { kind: 'private' });
live('Block Public Access', /exclusion/, [], (network, says) => {
  routeTo(network, NAT);
  const [, excluded = ''] = says(/add a Block Public Access exclusion that allows traffic both ways for subnets? (.*)/) ?? [];
  network.subnets.filter(({ id }) => !itemsOf(excluded).includes(id)).forEach((subnet) => { subnet.internetBlock = 'bidirectional'; });
});
live('an allow list that lacks the NAT gateway', /EndpointPrivateAccess/, [], (network) => routeTo(network, NAT), {}, (t, says) => {
  rawCluster(t, lookedUp(t).vpc.isolatedSubnets, {}, {
    endpointPrivateAccess: !!says(/set ResourcesVpcConfig.EndpointPrivateAccess: true/),
    publicAccessCidrs: ['52.1.2.0/24', ...says(/add (.*) to ResourcesVpcConfig.PublicAccessCidrs/)?.slice(1).flatMap(itemsOf) ?? []],
  }).addNodes();
});

live('an endpoint without private DNS', /turn on private DNS/, SIX, (network, says) => {
  network.hidden = [];
  endpointFor(network, 'sts').privateDns = !!says(/turn on private DNS for vpce-sts/);
});
live('a gateway endpoint for other tables', /associate/, SIX, (network, says) => {
  endpointFor(network, 's3').routeTableIds = ['rtb-edge', ...says(/associate (.*) with gateway endpoint vpce-s3/)?.slice(1).flatMap(itemsOf) ?? []];
});
live('a VPC of another account', /ask the VPC's owner/, allBut('s3'), (network, says) => {
  if (says(/ask the VPC's owner to add a gateway endpoint for s3/)) network.endpoints = snapshotWith(SIX).network.endpoints;
}, { ownerId: '999999999999' });

live('a closed security group', /in security group sg-1/, SIX, (network, says) => {
  network.securityGroups[0].inbound = cidrsIn(says(/allow TCP 443 from (.*) in security group sg-1/)?.[1] ?? '').map((cidr) => ({ cidr, ...HTTPS }));
});
live('an empty ACL', /in network ACL acl-1/, SIX, (network, says) => {
  const entries = aclEntriesAskedFor(says, 'in network ACL acl-1').reverse();
  const rules = (isOutbound) => entries.filter(({ isEgress }) => isEgress === isOutbound)
    .map(({ number, cidr, protocol, ports }) => ({ number, cidr, protocol, ports, allow: true }));
  Object.assign(network.acls[0], { inbound: rules(false), outbound: rules(true) });
});
live('a policy', /in the policy of endpoint vpce-s3/, SIX, (network, says) => {
  const statements = [{ actions: ['s3:*'], resources: ['arn:aws:s3:::ours/*'] }, ...statementsAskedFor(says, 'in the policy of endpoint vpce-s3')];
  endpointFor(network, 's3').policy = statements.map(({ actions, resources }) =>
    ({ allow: true, principals: { patterns: ['*'] }, actions: { patterns: actions }, resources: { patterns: resources }, conditions: [] }));
});

live('DNS hostnames that are off', /attributes of vpc-1/, SIX, (network, says) => {
  network.dnsHostnames = !!says(/turn on enableDnsHostnames in the attributes of vpc-1/);
});
live('a zone that takes no control plane', /another zone/, SIX, (network, says) => {
  network.subnets[0].zoneId = says(/replace these subnets in vpcSubnets by subnets in another zone/) ? 'use1-az1' : 'use1-az3';
});
live('too few addresses', /free some/, SIX, (network, says) => {
  network.subnets[0].freeAddresses = says(/free some addresses|choose larger subnets for vpcSubnets/) ? 6 : 1;
});
