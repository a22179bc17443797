// Nodes in security groups of their own, and the software whose ports the control plane calls.
import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { TestApp } from './app';
import { bareCluster } from './stock';

/** A port is `all`, or has the form `udp 53`. */
export function admit(group, peer, ...ports: string[]) {
  for (const [protocol, number] of ports.map((port) => port.split(' '))) {
    group.addIngressRule(peer, protocol === 'all' ? ec2.Port.allTraffic() : ec2.Port[protocol](Number(number)));
  }
}

export const KUBELET = 'tcp 10250';
export const DNS = ['udp 53', 'tcp 53'];

/** Managed nodes that have only this group, and can call the API. By default it admits the cluster's group to the kubelet, and itself. */
export function ownNodes(t: TestApp, cluster, { id = 'Nodes', fromCluster = [KUBELET], fromItself = ['all'], groupProps = {}, ...more }: any = {}) {
  const { hasClusterGroup, ...props } = more;
  const group = new ec2.SecurityGroup(t.stack, `${id}Group`, { vpc: cluster.vpc, ...groupProps });
  admit(cluster.clusterSecurityGroup, group, 'tcp 443');
  admit(group, cluster.clusterSecurityGroup, ...fromCluster);
  admit(group, group, ...fromItself);
  const securityGroupIds = [group.securityGroupId, ...hasClusterGroup ? [cluster.clusterSecurityGroupId] : []];
  const template = new ec2.CfnLaunchTemplate(t.stack, `${id}Launch`, { launchTemplateData: { securityGroupIds } });
  cluster.addNodegroupCapacity(id, { launchTemplateSpec: { id: template.ref }, ...props });
  return group;
}

/** A cluster whose nodes have the cluster security group. */
export function withStockNodes(t: TestApp, props = {}) {
  const cluster = bareCluster(t, props);
  cluster.addNodegroupCapacity('Stock');
  return cluster;
}

export const chart = (cluster, name: string, values?: object, props = {}) =>
  cluster.addHelmChart(name, { chart: name, repository: 'https://charts.example.com', namespace: 'kube-system', values, ...props });
