// An endpoint that moved to another stack could not be created beside the deployed one, so an upgrade must leave each where it is.
import { CfnOutput, CfnResource } from 'aws-cdk-lib';
import * as thisRelease from '../../lib';
import { describeWith } from '../lab/availability';
import { releasedLibrary, releaseLab } from '../lab/release';
import { DATA, TestApp } from '../support/app';
import { ENDPOINT } from '../support/deployment';
import { idsOf } from '../support/template';

const topicIn = (stack, TopicName?) => new CfnResource(stack, 'Topic', { type: 'AWS::SNS::Topic', properties: { TopicName } });

const LINKS = {
  'no link': () => {},
  'A.addDependency(B)': (_, a, b) => a.stack.addDependency(b.stack),
  'A.addDependency(another stack)': (t, a) => a.stack.addDependency(topicIn(t.newStack('Db')).stack),
  'a construct dependency of stack A on another stack': (t, a) => a.stack.node.addDependency(topicIn(t.newStack('Db')).stack),
  'a construct dependency of cluster A on a resource of another stack': (t, a) => a.node.addDependency(topicIn(t.newStack('Db'))),
  'a construct dependency of cluster A on cluster B': (_, a, b) => a.node.addDependency(b),
  'a reference from A to another stack': (t, a) => topicIn(a.stack, topicIn(t.newStack('Db')).ref),
  'a construct dependency of an output of A, which CDK ignores': (t, a) => new CfnOutput(a.stack, 'Out', { value: '1' }).node.addDependency(topicIn(t.newStack('Db'))),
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

describeWith([releaseLab], 'the endpoints that two clusters share stay as the latest release made them', () => {
  test.each(Object.entries(LINKS))('with %s', (_, link) => {
    const released = endpointsOf(releasedLibrary(), link);
    expect(released.flatMap(Object.keys).length).toBeGreaterThanOrEqual(6);
    expect(endpointsOf(thisRelease, link)).toEqual(released);
  });
});
