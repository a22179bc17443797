import { Finding, fix, obscuring, Result } from '../../findings/finding';
import { namesOf } from '../../findings/phrases';
import { Rule } from '../../findings/rule';
import { addonNamed, installAddon, onlyLacksPods } from '../addons';
import { runsAndFails, troubledWorkloads } from '../credentials';
import { isPlainLinux, memberOn, membersOf, needsCoreDns } from '../groups';
import { LiveCluster } from '../model';
import { addonSymptom, COREDNS_SYMPTOM, symptomsOfRunning } from '../symptoms/symptom';
import { workloadsIn, workloadsWith } from '../workloads';

/** The cluster lacks CoreDNS, kube-proxy or the agent of Pod Identity, and needs it. Only Kubernetes can show that, because none need be an add-on. */
export const missingAddon: Rule<LiveCluster> = {
  id: 'missing-addon',
  check: (cluster) => [...withoutCoreDns(cluster), ...withoutKubeProxy(cluster), ...withoutIdentityAgent(cluster)],
};

/** The list is empty while EKS is installing the add-on. */
function missing(name: string, cluster: LiveCluster, finding: Omit<Finding, 'rule' | 'key'>): Finding[] {
  const addon = addonNamed(cluster, name);
  if (addon?.status === 'CREATING' || addon?.status === 'UPDATING') return [];
  const explains = [...finding.explains ?? [], ...addon && onlyLacksPods(addon) ? [addonSymptom(addon)] : []];
  return [{ rule: 'missing-addon', key: name, fixes: [installAddon(name, cluster)], ...finding, explains }];
}

function withoutCoreDns(cluster: LiveCluster): Result[] {
  const { kubernetes, kubernetes: { coreDns, dnsService } } = cluster;
  if (coreDns === undefined || !needsCoreDns(cluster) || dnsService?.endpoints.length) return [];
  const isGone = coreDns === null || coreDns.state.deployment.spec.replicas === 0;
  // Another server has a symptom of its own, and so has a CoreDNS that is not ready.
  const hasOther = workloadsIn(kubernetes).some(({ aliases, desired }) => desired > 0 && (aliases.includes('kube-dns') || aliases.includes('coredns')));
  if (dnsService === undefined || hasOther || (!isGone && dnsService)) {
    const why = dnsService === undefined ? 'its Service was not read' : 'no ready pod is behind the Service kube-dns';
    return coreDns?.problem ? [] : [obscuring(['dns'], `Could not check DNS in the cluster, because ${why}.`)];
  }
  const headline = 'Nothing serves DNS in the cluster.';
  if (!isGone) return missing('coredns', cluster, { headline, causes: [{ text: 'the Service kube-dns, at which pods ask CoreDNS, does not exist' }], breaks: ['dns'] });
  const scaleUp = fix(`scale it up${addonNamed(cluster, 'coredns') ? ', and see that the coredns add-on does not set replicaCount to 0' : ''}`,
    ['kubectl', '-n', 'kube-system', 'scale', 'deployment', 'coredns', '--replicas=2']);
  return missing('coredns', cluster, {
    headline,
    causes: [{ text: `${coreDns ? 'the Deployment coredns is scaled to zero' : 'there is no Deployment coredns'}, and no other pod is behind the Service kube-dns` }],
    ...coreDns && { fixes: [scaleUp] },
    breaks: ['dns'],
  });
}

/** The VPC CNI never does the work of kube-proxy. Cilium says whether it does, and of any other CNI we cannot tell. */
function withoutKubeProxy(cluster: LiveCluster): Result[] {
  const { kubernetes, kubernetes: { daemonSets, ciliumReplacesProxy, coreDns } } = cluster;
  const nodes = membersOf(cluster).filter((member) => isPlainLinux(member) && member.state === 'ready');
  const proxies = workloadsWith('service-proxy', kubernetes);
  const proxyPods = proxies.reduce((sum, { desired }) => sum + desired, 0);
  const ciliumPods = (ciliumReplacesProxy && daemonSets?.find(({ id }) => id === 'cilium')?.desired) || 0;
  if (!daemonSets || proxyPods + ciliumPods >= nodes.length) return [];
  const mayBeReplaced = workloadsWith('cni', kubernetes).some(({ id, cni }) => !cni && !(id === 'cilium' && ciliumReplacesProxy === false));
  if (mayBeReplaced || proxyPods > 0) {
    return [obscuring(['pod-network'], `Could not check that the addresses of Services work, because kube-proxy or its replacement is seen on only ${proxyPods + ciliumPods} of ${nodes.length} nodes.`)];
  }
  return missing('kube-proxy', cluster, {
    headline: 'Pods cannot reach the addresses of Services.',
    causes: [{ text: `${proxies.length > 0 ? 'the DaemonSet kube-proxy selects no node' : 'there is no DaemonSet kube-proxy'}, and no CNI does its work` }],
    explains: coreDns?.problem?.code === 'not-ready' ? [COREDNS_SYMPTOM] : [],
    breaks: ['pod-network'],
  });
}

/** Auto Mode has the agent built in. */
function withoutIdentityAgent(cluster: LiveCluster): Finding[] {
  const { kubernetes } = cluster;
  if (!kubernetes.daemonSets || workloadsWith('pod-identity', kubernetes).length > 0) return [];
  const workloads = troubledWorkloads(kubernetes).filter(({ credentials, unreadyPods = [] }) => credentials?.source === 'pod-identity'
    && unreadyPods.some((pod) => runsAndFails(pod) && [memberOn(pod.nodeName, cluster) ?? []].flat().some(isPlainLinux)));
  return workloads.length === 0 ? [] : missing('eks-pod-identity-agent', cluster, {
    headline: `${namesOf(workloads)} cannot get credentials.`,
    causes: [{ text: 'it has a Pod Identity association, and the cluster has no eks-pod-identity-agent' }],
    postscript: ['Pods that keep crashing try again within five minutes. Restart any that do not.'],
    explains: workloads.flatMap((workload) => symptomsOfRunning(workload, cluster)),
    unlessNeeded: [],
  });
}
