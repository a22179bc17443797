// The fixes for security groups, network ACLs and endpoint policies, in an app that defines its network.
import { CfnResource } from 'aws-cdk-lib';
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { AnyPrincipal, Effect, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { allBut, ANYWHERE, SIX } from '../support/app';
import { aclEntriesAskedFor, addAclEntries, callConnections, cidrsIn, fixes, named, statementsAskedFor } from '../support/fixes';
import { rawNetwork } from '../support/raw-network';
import { manifest, NODE_SERVICES, nodeCluster, rawCluster } from '../support/stock';

describe('in the terms of L2 props', () => {
  function handlerIn(t, groupProps = {}) {
    const vpc = t.vpc(['edge', 'work']);
    const group = new ec2.SecurityGroup(t.stack, 'Own', { vpc, ...groupProps });
    manifest(nodeCluster(t, { vpc, kubectlProviderOptions: { kubectlLayer: t.clusterProps().kubectlLayer, securityGroups: [group] } }));
    return group;
  }
  const API_GROUP = 'Cluster/ControlPlaneSecurityGroup';
  const openTheApi = (t, says) => callConnections(says, `security group ${API_GROUP}`, named(t, API_GROUP).connections);

  fixes('a closed endpoint under the VPC', /allowFrom/, (t, says) =>
    callConnections(says, 'security group Vpc/sts/SecurityGroup', t.endpoints(t.privateCluster(allBut('sts')).vpc, ['sts'], { open: false }).sts.connections));
  fixes('an API that does not let the handler in', /allowFrom/, (t, says) => {
    handlerIn(t);
    openTheApi(t, says);
  });
  fixes('a handler that may call nobody', /allowTo/, (t, says) => {
    callConnections(says, 'security group Own', handlerIn(t, { allowAllOutbound: false }).connections);
    openTheApi(t, says);
  });

  function behindAcl(t, says, subnetGroupName, isDenied) {
    const { vpc } = t.cluster({ vpc: t.vpc(['edge', 'work']) });
    const acl = new ec2.NetworkAcl(t.stack, 'Acl', { vpc, subnetSelection: { subnetGroupName } });
    const add = (ruleNumber, isEgress, cidr, traffic, ruleAction?) => acl.addEntry(`Rule${ruleNumber}${isEgress}`, {
      ruleNumber, direction: ec2.TrafficDirection[isEgress ? 'EGRESS' : 'INGRESS'], cidr: ec2.AclCidr.ipv4(cidr), traffic, ruleAction,
    });
    if (isDenied) {
      add(50, true, ANYWHERE, ec2.AclTraffic.tcpPort(443), ec2.Action.DENY);
      [true, false].forEach((isEgress) => add(100, isEgress, ANYWHERE, ec2.AclTraffic.allTraffic()));
    }
    addAclEntries(says, acl);
  }
  fixes('an empty ACL before the callers', /addEntry/, (t, says) => behindAcl(t, says, 'work', false));
  fixes('an empty ACL before the NAT gateway', /addEntry/, (t, says) => behindAcl(t, says, 'edge', false));
  fixes('a deny in an ACL', /before rule 50/, (t, says) => behindAcl(t, says, 'work', true));

  function withPolicy(t, says, service, ...statements) {
    const endpoint = t.privateCluster(SIX).vpc.node.findChild(service);
    for (const statement of [...statements, ...statementsAskedFor(says, `with addToPolicy\\(\\) on Vpc/${service}`)]) {
      endpoint.addToPolicy(new PolicyStatement({ principals: [new AnyPrincipal()], actions: ['*'], resources: ['*'], ...statement }));
    }
  }
  const OWN_BUCKET = { resources: ['arn:aws:s3:::ours/*'] };
  fixes('an S3 policy for the app\'s own bucket', /addToPolicy/, (t, says) => withPolicy(t, says, 's3', OWN_BUCKET));
  fixes('the same in a stack with no region', /addToPolicy/, (t, says) => withPolicy(t, says, 's3', OWN_BUCKET), { region: null });
  fixes('an ECR policy for the app\'s own repositories', /addToPolicy/, (t, says) =>
    withPolicy(t, says, 'ecr.dkr', { resources: ['arn:aws:ecr:eu-west-1:111122223333:repository/*'] }));
  fixes('a deny in a policy', /Deny statements/, (t, says) =>
    withPolicy(t, says, 's3', {}, { effect: Effect.DENY, actions: [says(/change its Deny statements/) ? 's3:Delete*' : 's3:*'] }));
});

describe('in the terms of CloudFormation properties', () => {
  function withNodes(t, endpointProps: Record<string, (net) => object> = {}, nodeProps = (_net) => ({})) {
    const net = rawNetwork(t);
    for (const service of NODE_SERVICES) net.addEndpoint(service, endpointProps[service]?.(net));
    const cluster = rawCluster(t, net.data);
    cluster.addNodes(nodeProps(net));
    return { ...net, cluster };
  }
  function addRules(t, says, name: string, GroupId) {
    const words = new RegExp(`add an (\\S+) for (TCP|UDP) (\\d+) (?:from|to) ([^;]*) to ${name}`);
    for (const [edit, type, protocol, port, cidrs] of says(words)?.input.matchAll(new RegExp(words, 'g')) ?? []) {
      const rule = { GroupId, IpProtocol: protocol.toLowerCase(), FromPort: Number(port), ToPort: Number(port) };
      cidrsIn(cidrs).forEach((CidrIp, i) => new CfnResource(t.stack, `${edit}${i}`, { type, properties: { ...rule, CidrIp } }));
    }
  }

  fixes('a closed endpoint', /AWS::EC2::SecurityGroupIngress/, (t, says) => withNodes(t, {
    ec2(net) {
      const { ref } = net.addGroup('Closed');
      addRules(t, says, 'security group Closed', ref);
      return { securityGroupIds: [ref] };
    },
  }));
  fixes('nodes in a group that may call nobody', /AWS::EC2::SecurityGroupEgress/, (t, says) => {
    const { cluster } = withNodes(t, {}, (net) => {
      const securityGroupIngress = [{ ipProtocol: '-1', cidrIp: '10.0.0.0/16' }];
      const { ref } = net.addGroup('Own', { securityGroupEgress: [{ ipProtocol: 'udp', fromPort: 53, toPort: 53, cidrIp: ANYWHERE }], securityGroupIngress });
      addRules(t, says, 'security group Own', ref);
      return { launchTemplate: { id: new ec2.CfnLaunchTemplate(t.stack, 'Launch', { launchTemplateData: { securityGroupIds: [ref] } }).ref } };
    });
    addRules(t, says, 'the cluster security group', cluster.attrClusterSecurityGroupId);
  });
  fixes('an empty ACL', /AWS::EC2::NetworkAclEntry/, (t, says) => {
    const { vpc, data } = withNodes(t);
    const networkAclId = new ec2.CfnNetworkAcl(t.stack, 'Acl', { vpcId: vpc.ref }).ref;
    data.forEach(({ subnetId }, i) => new ec2.CfnSubnetNetworkAclAssociation(t.stack, `Guard${i}`, { networkAclId, subnetId }));
    for (const { number, isEgress, protocol, cidr, ports: [from, to] } of aclEntriesAskedFor(says, 'with an AWS::EC2::NetworkAclEntry in Acl')) {
      new ec2.CfnNetworkAclEntry(t.stack, `Rule${number}`, {
        networkAclId, ruleNumber: number, egress: isEgress, cidrBlock: cidr, protocol: protocol === 'tcp' ? 6 : 17, portRange: { from, to }, ruleAction: 'allow',
      });
    }
  });
  fixes('a policy', /PolicyDocument/, (t, says) => {
    const statements = [{ actions: ['s3:*'], resources: ['arn:aws:s3:::ours/*'] }, ...statementsAskedFor(says, 'in the PolicyDocument of s3')];
    const Statement = statements.map(({ actions, resources }) => ({ Effect: 'Allow', Principal: '*', Action: actions, Resource: resources }));
    withNodes(t, { s3: () => ({ policyDocument: { Statement } }) });
  });
});
