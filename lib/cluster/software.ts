// What we know of charts and add-ons. Each is one row of `SOFTWARE`. docs/model.md shows the rows.
import { ALB_WEBHOOK, CERT_MANAGER_WEBHOOK, CUSTOM_METRICS_API, ISTIO_WEBHOOK, KARPENTER_WEBHOOK, METRICS_API, PodServer } from './servers';
import { Toleration } from './taints';
import { isKnown } from '../network/unknown-text';

/** A call to an AWS service, by the service's endpoint suffix. */
export interface Call {
  readonly service: string;
  readonly action: string;
}

/** How the app installs a chart. */
export interface Installation {
  /** Returns the value at a path such as `settings.clusterEndpoint`, or nothing if the app leaves the chart's default. */
  readonly setting: (path: string) => unknown;
  /** The version of the chart. It is absent if the app asks for the latest. */
  readonly version?: string;
  /** Whether the pods get their credentials from STS, through a role of their service account. */
  readonly usesIrsa: boolean;
}

export interface Software {
  /** Matches the name of the chart or of the add-on. */
  readonly names: RegExp;
  readonly provides?: 'cni' | 'dns' | 'nodes';
  /** Set if nothing has to run for the installation to succeed, as with CRDs, or with a DaemonSet that has no nodes. */
  readonly needsNoHost?: boolean;
  /** The labels and tolerations that the pods have by default. They are absent if we do not know them. */
  readonly pod?: { readonly labels: Record<string, string>; readonly tolerations: Toleration[] };
  /** The default image, and the keys of the values that can replace it. The current key comes first. */
  readonly image?: { readonly repository: string; readonly settings: string[] };
  /** The keys of the values under which parts of the chart have images of their own. */
  readonly otherImages?: string[];
  readonly calls?: (installation: Installation) => Call[];
  /** What the control plane calls in its pods. */
  readonly server?: PodServer;
  /** Whether the pods cannot start until CoreDNS runs. */
  readonly needsCoreDns?: (installation: Installation) => boolean;
}

export const ASSUME_POD_ROLE: Call = { service: 'sts', action: 'sts:AssumeRoleWithWebIdentity' };
export const ASSUME_POD_IDENTITY: Call = { service: 'eks-auth', action: 'eks-auth:AssumeRoleForPodIdentity' };

export const ALB_CALLS: Call[] = [
  { service: 'elasticloadbalancing', action: 'elasticloadbalancing:DescribeLoadBalancers' },
  { service: 'ec2', action: 'ec2:DescribeSubnets' },
  ASSUME_POD_ROLE,
];

const CRITICAL_ADDONS: Toleration = { key: 'CriticalAddonsOnly', operator: 'Exists' };

export const SOFTWARE = {
  coreDns: {
    names: /^coredns$/,
    provides: 'dns',
    pod: {
      labels: { 'k8s-app': 'kube-dns', 'eks.amazonaws.com/component': 'coredns' },
      tolerations: [CRITICAL_ADDONS, { key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' }],
    },
  },
  albController: {
    names: /^aws-load-balancer-controller$/,
    pod: { labels: { 'app.kubernetes.io/name': 'aws-load-balancer-controller' }, tolerations: [] },
    image: { repository: 'public.ecr.aws/eks/aws-load-balancer-controller', settings: ['image.repository'] },
    calls: () => ALB_CALLS,
    server: ALB_WEBHOOK,
  },
  // Karpenter also calls IAM and the price list, but it can work without them: https://karpenter.sh/docs/getting-started/
  karpenter: {
    names: /^karpenter$/,
    provides: 'nodes',
    pod: { labels: { 'app.kubernetes.io/name': 'karpenter' }, tolerations: [CRITICAL_ADDONS] },
    image: { repository: 'public.ecr.aws/karpenter/controller', settings: ['controller.image.repository', 'controller.image'] },
    server: KARPENTER_WEBHOOK,
    calls({ setting, usesIrsa }) {
      const knowsEndpoint = ['settings.clusterEndpoint', 'settings.aws.clusterEndpoint', 'clusterEndpoint'].some(setting);
      const hasQueue = ['settings.interruptionQueue', 'settings.aws.interruptionQueueName'].some(setting);
      const calls: Call[] = [{ service: 'ec2', action: 'ec2:DescribeInstanceTypes' }, { service: 'ssm', action: 'ssm:GetParameter' }];
      if (usesIrsa) calls.push(ASSUME_POD_ROLE);
      if (!knowsEndpoint) calls.push({ service: 'eks', action: 'eks:DescribeCluster' });
      if (hasQueue) calls.push({ service: 'sqs', action: 'sqs:ReceiveMessage' });
      return calls;
    },
    needsCoreDns({ setting, version = '' }) {
      // The default policy has been ClusterFirst since 0.34. A pod in the host's network ignores that policy.
      const isOld = !isKnown(version) || Number(/^\D*0\.(\d+)/.exec(version)?.[1]) < 34;
      const policy = setting('dnsPolicy') ?? (isOld ? 'Default' : 'ClusterFirst');
      return policy === 'ClusterFirstWithHostNet' || (policy === 'ClusterFirst' && !setting('hostNetwork'));
    },
  },
  certManager: { names: /^cert-manager$/, server: CERT_MANAGER_WEBHOOK, otherImages: ['webhook', 'cainjector', 'startupapicheck'] },
  metricsServer: { names: /^metrics-server$/, server: METRICS_API },
  istiod: { names: /^istiod$/, server: ISTIO_WEBHOOK },
  prometheusAdapter: { names: /^prometheus-adapter$/, server: CUSTOM_METRICS_API },
  vpcCni: { names: /^(aws-)?vpc-cni$/, provides: 'cni', needsNoHost: true },
  otherCnis: { names: /^(cilium|calico|tigera-operator|flannel|antrea|kube-ovn)$/, provides: 'cni' },
  // The chart `base` is Istio's, and `raw` applies the manifests in its values.
  definitions: { names: /(^|-)crds?($|-)|^(istio-)?base$|^raw$|^gateway-api$/, needsNoHost: true },
  daemons: {
    names: /^(kube-proxy|eks-pod-identity-agent|(aws-for-)?fluent-bit|aws-cloudwatch-metrics|.*-device-plugin|.*node-exporter|secrets-store-csi-driver.*)$/,
    needsNoHost: true,
  },
  others: { names: /^(cluster-autoscaler|external-dns|external-secrets|ingress-nginx|aws-(ebs|efs|fsx)-csi-driver)$/ },
} satisfies Record<string, Software>;

export const softwareNamed = (name: string): Software | undefined => Object.values<Software>(SOFTWARE).find(({ names }) => names.test(name));
