// A VPC that the app attaches to another team's transit gateway.
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { ANYWHERE, DATA, TestApp } from './app';

export const GATEWAY_ID = 'tgw-0123';

/** The cluster goes in the subnets `data`, and the attachment in the first `zones` of `attachIn`. With a `route` of null there is none. */
export function spoke(t: TestApp, options: any = {}) {
  const { zones = 2, attachIn = 'transit', route = ANYWHERE, type = 'CfnTransitGatewayVpcAttachment', gatewayId: transitGatewayId = GATEWAY_ID } = options;
  const subnetConfiguration = ['data', 'transit'].map((name) => ({ name, subnetType: ec2.SubnetType.PRIVATE_ISOLATED, cidrMask: name === 'data' ? 24 : 28 }));
  const vpc = t.vpc([], { subnetConfiguration });
  const subnetIds = vpc.selectSubnets({ subnetGroupName: attachIn }).subnetIds.slice(0, zones);
  const attachment = new ec2[type](t.stack, 'Attachment', { transitGatewayId, vpcId: vpc.vpcId, subnetIds });
  function addRoutes(destinationCidrBlock: string, subnets = vpc.selectSubnets(DATA[0]).subnets) {
    for (const subnet of subnets) {
      const { routeTableId } = subnet.routeTable;
      new ec2.CfnRoute(subnet, `To${destinationCidrBlock}`, { routeTableId, destinationCidrBlock, transitGatewayId }).node.addDependency(attachment);
    }
  }
  if (route) addRoutes(route);
  return { vpc, attachment, addRoutes, props: { vpc, vpcSubnets: DATA } };
}

/** Gives a group of subnets an ACL. A rule has the form `in udp 53 10.0.0.0/16`, in which `all` needs no ports, and the range may be left out. */
export function guard(t: TestApp, vpc, subnetGroupName: string, ...rules: string[]) {
  const acl = new ec2.NetworkAcl(t.stack, `${subnetGroupName}Acl`, { vpc, subnetSelection: { subnetGroupName } });
  rules.forEach((rule, index) => {
    const [, direction, protocol, from, to = from, cidr = ANYWHERE] = /^(in|out) (\w+)(?: (\d+)(?:-(\d+))?)?(?: (\S+\/\d+))?$/.exec(rule)!;
    acl.addEntry(`Rule${index}`, {
      ruleNumber: 100 + index,
      direction: direction === 'in' ? ec2.TrafficDirection.INGRESS : ec2.TrafficDirection.EGRESS,
      cidr: ec2.AclCidr.ipv4(cidr),
      traffic: protocol === 'all' ? ec2.AclTraffic.allTraffic() : ec2.AclTraffic[`${protocol}PortRange`](Number(from), Number(to)),
    });
  });
  return acl;
}
