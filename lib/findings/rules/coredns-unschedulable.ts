import { Assessment } from '../../cluster/assessment';
import { forCluster } from '../fixes/reader';
import { fixLines } from '../phrases';
import { Case, rule } from '../rule';

/** Nothing will run CoreDNS. The CoreDNS step sees the pods themselves, so the Network check enforces no case. */
export const coreDnsUnschedulable = rule({ id: 'coredns-unschedulable', level: 'warning', find });

function find({ cluster }: Assessment): Case[] {
  const { coreDns } = cluster;
  if (coreDns?.selectedByProfile !== 'no' || coreDns.nodes !== 'no') return [];
  const selectIt = forCluster(cluster, {
    l2: "give a Fargate profile the selector { namespace: 'kube-system', labels: { 'k8s-app': 'kube-dns' } }",
    template: 'add Namespace: kube-system to the Selectors of an AWS::EKS::FargateProfile',
    aws: 'create a Fargate profile that selects the namespace kube-system',
  });
  return [{
    lines: [
      'CoreDNS has nowhere to run: no Fargate profile selects it, and the cluster has no nodes.',
      `Its pods would stay Pending${coreDns.addon ? ', the CoreDNS add-on would stay DEGRADED' : ''}, and no pod could resolve a name.`,
      ...fixLines([selectIt, 'add a node group']),
    ],
  }];
}
