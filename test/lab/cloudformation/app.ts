// The apps that the lab deploys, and what their deployments asked of our handlers.
import { KubectlV35Layer } from '@aws-cdk/lambda-layer-kubectl-v35';
import { App, aws_eks as eks, aws_eks_v2 as eksV2, CfnWaitCondition, Stack } from 'aws-cdk-lib';
import { Account } from './account';
import * as current from '../../../lib';
import { COREDNS_TYPE, NETWORK_TYPE, PROBE_TYPE } from '../../../lib/formats/steps/properties';

export function synthesize(build: (stack: Stack) => void) {
  const app = new App({ context: { 'aws:cdk:disable-asset-staging': true } });
  build(new Stack(app, 'App'));
  return app.synth().getStackByName('App');
}

export const stockProps = (stack: Stack, version = '1.35') =>
  ({ version: eks.KubernetesVersion.of(version), kubectlLayer: new KubectlV35Layer(stack, 'Kubectl') });

/** Adds a verified cluster of each EKS module. */
export const MODULES = {
  'aws-eks': (stack: Stack, { version = '1.35', library = current, ...props }: any = {}) =>
    new library.VerifiedFargateCluster(stack, 'Cluster', { ...stockProps(stack, version), ...props }),
  'aws-eks-v2': (stack: Stack, { version = '1.35', library = current, ...props }: any = {}) =>
    new library.VerifiedFargateClusterV2(stack, 'Cluster', { version: eksV2.KubernetesVersion.of(version), ...props }),
};

/** Makes the deployment fail after all else in the construct's stack, so that it is rolled back. */
export function doom(construct) {
  const { node } = Stack.of(construct);
  const others = [...node.children, construct.coreDnsReady ?? construct];
  new CfnWaitCondition(Stack.of(construct), 'NeverSignalled').node.addDependency(...others);
}

export const ROLLED_BACK = { status: 'UPDATE_ROLLBACK_COMPLETE', failures: ['WaitCondition timed out.'] };

/** What CloudFormation asked of our handlers since the last call, and what they answered. */
export const takeEvents = (account: Account) =>
  account.events.splice(0).map((event) => `${event.RequestType} ${event.ResourceType} ${event.answer.Status}`);

export const succeeded = (requestType: string, types = [NETWORK_TYPE, PROBE_TYPE, COREDNS_TYPE]) =>
  types.map((type) => `${requestType} ${type} SUCCESS`);

/** The stack output with the results of the steps, if the stack has one. */
export const resultsOf = (account: Account) => Object.entries(account.stack.outputs).find(([name]) => name.includes('EksPreflightResults'))?.[1];

/** On a busy machine, moto can miss the three seconds of an optional call, which makes the first result a warning. */
export const ALL_OK = /^Network: \d{4}-\S+Z (OK|WARNING): Traced .* 0 unknown, 0 blocked.* \| Probe: \S+ OK: .* \| CoreDns: \S+ OK: /;
