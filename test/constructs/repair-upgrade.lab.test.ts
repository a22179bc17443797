// An endpoint that moved to another stack could not be created beside the deployed one, so an upgrade must leave each where it is.
import { CfnOutput, CfnResource } from 'aws-cdk-lib';
import { RouterType } from 'aws-cdk-lib/aws-ec2';
import * as thisRelease from '../../lib';
import { describeWith } from '../lab/availability';
import { RELEASES } from '../lab/release';
import { DATA, TestApp } from '../support/app';
import { ENDPOINT } from '../support/deployment';
import { BATCH_TAINT, MIRROR } from '../support/stock';
import { idsOf } from '../support/template';

const topicIn = (stack, TopicName?) => new CfnResource(stack, 'Topic', { type: 'AWS::SNS::Topic', properties: { TopicName } });
const outputIn = (stack) => new CfnOutput(stack, 'Out', { value: '1' });

const LINKS = {
  'no link': () => {},
  'A.addDependency(B)': (_, a, b) => a.stack.addDependency(b.stack),
  'A.addDependency(another stack)': (t, a) => a.stack.addDependency(topicIn(t.newStack('Db')).stack),
  'a construct dependency of stack A on another stack': (t, a) => a.stack.node.addDependency(topicIn(t.newStack('Db')).stack),
  'a construct dependency of cluster A on a resource of another stack': (t, a) => a.node.addDependency(topicIn(t.newStack('Db'))),
  'a construct dependency of cluster A on cluster B': (_, a, b) => a.node.addDependency(b),
  'a reference from A to another stack': (t, a) => topicIn(a.stack, topicIn(t.newStack('Db')).ref),
  'a construct dependency of an output of A, which older CDK ignores': (t, a) => outputIn(a.stack).node.addDependency(topicIn(t.newStack('Db'))),
  'a construct dependency of cluster A on an output, which older CDK ignores': (t, a) => a.node.addDependency(outputIn(t.newStack('Db'))),
  'a construct dependency of an output of A on cluster B': (_, a, b) => outputIn(a.stack).node.addDependency(b),
  'nodes that only B has': (_, __, b) => b.addNodegroupCapacity('Nodes', { subnets: DATA[0] }),
};

function endpointsOf({ VerifiedFargateCluster }, link) {
  const t = new TestApp();
  const vpc = t.vpc(['data']);
  const clusters = ['A', 'B'].map((name) => t.newStack(name))
    .map((stack) => new VerifiedFargateCluster(stack, 'Cluster', { ...t.clusterProps(stack), vpc, vpcSubnets: DATA }));
  clusters.forEach((cluster) => cluster.addVpcEndpoints());
  link(t, ...clusters);
  const { A, B } = t.synth().templates;
  return [A, B].map((template) => Object.fromEntries(idsOf(template, ENDPOINT).map((id) => [id, template.Resources[id].Properties])));
}

Object.entries(RELEASES).forEach(([format, release]) => describeWith([release], `the endpoints that two clusters share stay as ${format} has them`, () => {
  test.each(Object.entries(LINKS))('with %s', (_, link) => {
    const released = endpointsOf(release.library(), link);
    expect(released.flatMap(Object.keys).length).toBeGreaterThanOrEqual(6);
    expect(endpointsOf(thisRelease, link)).toEqual(released);
  });
}));

const ALB = { chart: 'aws-load-balancer-controller', repository: `oci://${MIRROR}/alb`, namespace: 'alb' };

const PLACEMENTS = {
  'a tainted group in isolated subnets, beside one behind NAT'(cluster) {
    cluster.addNodegroupCapacity('Work');
    cluster.addNodegroupCapacity('Data', { subnets: DATA[0], taints: [BATCH_TAINT] });
    cluster.addHelmChart('Alb', ALB);
  },
  'a profile behind a transit gateway that selects a label from the values'(cluster) {
    cluster.vpc.isolatedSubnets.forEach((subnet) => subnet.addRoute('Hub', { routerType: RouterType.TRANSIT_GATEWAY, routerId: 'tgw-0123' }));
    cluster.addFargateProfile('Alb', { selectors: [{ namespace: 'alb', labels: { on: 'fargate' } }], vpc: cluster.vpc, subnetSelection: DATA[0] });
    cluster.addHelmChart('Alb', { ...ALB, values: { podLabels: { on: 'fargate' } } });
  },
};

Object.entries(RELEASES).forEach(([format, release]) => describeWith([release], `the endpoints of the ALB controller stay as ${format} has them`, () => {
  test.each(Object.entries(PLACEMENTS))('with %s', (_, place) => {
    const [released, current] = [release.library(), thisRelease].map(({ VerifiedFargateCluster }) => {
      const t = new TestApp();
      const cluster = new VerifiedFargateCluster(t.stack, 'Cluster', { ...t.clusterProps(), vpc: t.vpc(['edge', 'work', 'data']) });
      cluster.addVpcEndpoints();
      place(cluster);
      const { Main } = t.synth().templates;
      return Object.fromEntries(idsOf(Main, ENDPOINT).map((id) => [id, Main.Resources[id].Properties]));
    });
    expect(Object.keys(released).length).toBeGreaterThanOrEqual(4);
    expect(current).toEqual(released);
  });
}));
